package org.psd4j.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.job.Report;
import picocli.CommandLine.Option;

/** A command whose result is a row of CSV for each sample. */
abstract class CsvCommand extends ModelCommand {
    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Write CSV, or Parquet if the name ends so, here and not to standard output.")
    @Nullable
    Path file;

    /**
     * Writes the rows to {@link #file} or else to the writer, and returns the values for --json with a summary in
     * words.
     */
    abstract Report write(PsdModel model, Writer standard) throws IOException;

    /** Returns whether results are read as they are written, so that no file may wait to be complete. */
    boolean isStream() {
        return false;
    }

    interface Rows {
        Report writeTo(Writer csv) throws IOException;
    }

    final Report writeTo(Path target, Rows rows) throws IOException {
        Report report = new Report();
        AtomicFile.Content content = path -> {
            try (Writer csv = Files.newBufferedWriter(path)) {
                report.append(rows.writeTo(csv));
            }
        };
        if (isStream()) {
            content.writeTo(target);
        } else {
            AtomicFile.write(target, content);
        }
        return report;
    }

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
        Report written = write(model, json ? Writer.nullWriter() : out());
        if (file != null) {
            written.value("out", file.toString());
        }
        say(written.toString().strip() + (json && file == null ? " Add --out FILE for the rows." : ""));
        Report values = new Report();
        written.values().forEach(values::value);
        return values;
    }
}
