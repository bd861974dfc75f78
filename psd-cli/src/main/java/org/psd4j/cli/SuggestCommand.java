package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.examples.Report;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Suggestions;
import org.psd4j.zoo.job.Training;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "suggest", sortOptions = false, description = "Choose the samples that are most worth labelling.")
final class SuggestCommand extends TrainingCommand {
    @Option(names = "--count", required = true, paramLabel = "N", description = "How many to choose.")
    int count;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "FILE",
            description = "The CSV to fill in, for train --labels.")
    Path picksFile;

    @Option(names = "--page", paramLabel = "FILE", description = "Also write a web page on which to label them.")
    @Nullable
    Path pageFile;

    @Override
    Report run() throws IOException {
        Path[] inputs = Stream.of(dataFile, labels.file, baseFile)
                .filter(Objects::nonNull)
                .toArray(Path[]::new);
        requireOutput(picksFile, inputs);
        if (pageFile != null) {
            requireOutput(pageFile, inputs);
            if (pageFile.toAbsolutePath()
                    .normalize()
                    .equals(picksFile.toAbsolutePath().normalize())) {
                throw wrongCall("--page and --out must be different files");
            }
        }
        if (pretraining.architecture == Architecture.ANOMALY) {
            throw wrongCall("An anomaly model has no features to compare samples by");
        }
        DataReader reader = reader();
        Training training = training().warnings(warning -> say("warning: " + warning));
        Optional<PsdModel> base = features(reader, training, picksFile);
        Samples read = open(reader, dataFile);
        // Subfolders may be dates or cameras, so only labels that the user points to count as given.
        Samples unlabelled = read.withLabels(Collections.nCopies(read.size(), ""));
        Samples data = labels.file == null && labels.column == null ? unlabelled : read;
        checkFlags(() -> {
            Suggestions.check(data, count);
            if (base.isEmpty()) {
                training.check(unlabelled);
            }
        });
        Suggestions picks =
                Suggestions.of(base.orElseGet(() -> training.run(unlabelled).model()), data, count, seed);
        picks.writeCsv(picksFile);
        Report report = new Report()
                .value("samples", data.size())
                .value("count", count)
                .value("out", picksFile.toString())
                .value("comparedBy", picks.usedRawInput() ? "raw" : "features");
        if (picks.usedRawInput()) {
            report.text("The samples were compared by their raw input, since the features lose much of it.");
        }
        if (pageFile != null) {
            picks.writePage(pageFile, String.valueOf(picksFile.getFileName()));
            report.value("page", pageFile.toString()).text("Open %s in a browser to label them.", pageFile);
        }
        Files.deleteIfExists(checkpointOf(picksFile));
        return report.text(
                "Wrote %d samples to %s. Fill in its labels, and give it to psd train as --labels.", count, picksFile);
    }
}
