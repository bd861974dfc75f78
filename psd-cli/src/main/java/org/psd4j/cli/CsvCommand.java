package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Option;

/** A command whose result is a row of CSV for each sample. */
abstract class CsvCommand extends ModelCommand {
    @Option(names = "--out", paramLabel = "FILE", description = "Write the CSV here, not to standard output.")
    @Nullable
    Path file;

    /** Writes the rows, puts its totals in the report, and returns a sentence about them. */
    abstract String write(PsdModel model, Samples data, Writer csv, Report report) throws IOException;

    /** Refuses outputs that cannot be written, before any work is done. */
    void checkOutputs() throws IOException {
        if (file != null) {
            requireOutput(file, modelFile, dataFile);
        }
    }

    @Override
    final Report run() throws IOException {
        checkOutputs();
        PsdModel model = load(modelFile);
        Samples data = data(model);
        Report report = new Report().value("samples", data.size());
        if (file == null) {
            say(write(model, data, json ? Writer.nullWriter() : out(), report)
                    + (json ? " Add --out FILE for the rows." : ""));
            return report;
        }
        AtomicFile.write(file, partial -> {
            try (Writer csv = Files.newBufferedWriter(partial)) {
                say(write(model, data, csv, report));
            }
        });
        return report.value("out", file.toString());
    }
}
