package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Report;
import org.psd4j.zoo.job.Training;
import org.psd4j.zoo.job.TrainingResult;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "train", sortOptions = false, description = "Pretrain a model and, with labels, fit its classifier.")
final class TrainCommand extends TrainingCommand {

    @Option(names = "--out", required = true, paramLabel = "MODEL", description = "The model file to write.")
    Path modelFile;

    @Option(names = "--classifier", paramLabel = "KIND", description = "logistic (default), svm or ridge.")
    @Nullable
    Classifier classifier;

    @Option(
            names = "--unlabelled",
            paramLabel = "DATA",
            description = "More samples, to pretrain on and spread labels to.")
    @Nullable
    Path unlabelled;

    @Option(
            names = "--spread",
            negatable = true,
            description = "Let the classifier learn from unlabelled samples too (default).")
    @Nullable
    Boolean spread;

    @Option(names = "--group-column", paramLabel = "COLUMN", description = "Keep each person or machine in one fold.")
    @Nullable
    String groupColumn;

    @Mixin
    AlarmOptions alarms;

    enum Classifier {
        LOGISTIC,
        SVM,
        RIDGE
    }

    @Override
    Report run() throws IOException {
        requireOutput(
                modelFile,
                dataFile,
                Objects.requireNonNullElse(unlabelled, dataFile),
                Objects.requireNonNullElse(alarms.calibration, dataFile),
                Objects.requireNonNullElse(labels.file, dataFile));

        DataReader reader = reader();
        if (groupColumn != null) {
            reader.groupColumn(groupColumn);
        }
        Training training = training();
        if (classifier != null) {
            training.classifier(
                    switch (classifier) {
                        case LOGISTIC -> LinearClassifier.logistic();
                        case SVM -> LinearClassifier.svm();
                        case RIDGE -> LinearClassifier.ridge();
                    });
        }
        features(reader, training, modelFile);
        Optional.ofNullable(spread).ifPresent(training::spread);
        Samples data = open(reader, dataFile);
        if (unlabelled != null) {
            training.unlabelled(open(reading.reader(this::say).like(data), unlabelled));
        }

        if (alarms.calibration != null) {
            training.calibrate(open(reading.reader(this::say).like(data), alarms.calibration));
        }
        checkFlags(() -> {
            Optional.ofNullable(alarms.falseAlarms).ifPresent(training::falseAlarms);
            Optional.ofNullable(alarms.smooth).ifPresent(training::smooth);
            Optional.ofNullable(alarms.follow).ifPresent(training::follow);
            training.check(data);
        });
        TrainingResult result = training.run(data);
        result.model().save(modelFile);
        Files.deleteIfExists(checkpointOf(modelFile));
        return report(result);
    }

    private Report report(TrainingResult result) {
        Report report = new Report()
                .value("model", modelFile.toString())
                .value("classes", result.model().classNames().size())
                .value("warnings", Flags.inPlaceOfCalls(String.join("\n", result.warnings()), spec));
        Stream.of("architecture", "normalization")
                .forEach(key -> Optional.ofNullable(result.model().provenance().get(key))
                        .ifPresent(value -> report.value(key, value)));
        return report.append(result.report()).text("Saved %s", modelFile);
    }
}
