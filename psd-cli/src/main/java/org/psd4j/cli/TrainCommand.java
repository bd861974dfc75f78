package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Report;
import org.psd4j.zoo.job.Training;
import org.psd4j.zoo.job.TrainingResult;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "train", sortOptions = false, description = "Pretrain a model and, with labels, fit its classifier.")
final class TrainCommand extends Subcommand {
    @Parameters(
            paramLabel = "DATA",
            description = "A folder of images, an image, or an IDX, .npy, .ts, CSV or TSV file.")
    Path dataFile;

    @Option(names = "--out", required = true, paramLabel = "MODEL", description = "The model file to write.")
    Path modelFile;

    @Option(
            names = "--from",
            paramLabel = "MODEL",
            description = "Keep this model's features, and fit a new classifier.")
    @Nullable
    Path baseFile;

    @Option(names = "--classifier", paramLabel = "KIND", description = "logistic (default), svm or ridge.")
    @Nullable
    Classifier classifier;

    @Mixin
    LabelOptions labels;

    @Option(names = "--id-columns", split = ",", paramLabel = "COLUMN", description = "Columns to copy to results.")
    List<String> idColumns = new ArrayList<>();

    @Option(names = "--ignore-columns", split = ",", paramLabel = "COLUMN", description = "Columns to leave out.")
    List<String> ignoredColumns = new ArrayList<>();

    @Option(names = "--group-column", paramLabel = "COLUMN", description = "Keep each person or machine in one fold.")
    @Nullable
    String groupColumn;

    @Option(names = "--seed", paramLabel = "N", description = "Default: 1.")
    long seed = 1;

    @Mixin
    ReadingOptions reading;

    @Mixin
    PretrainingOptions pretraining;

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
                Objects.requireNonNullElse(pretraining.unlabelled, dataFile),
                Objects.requireNonNullElse(alarms.calibration, dataFile),
                Objects.requireNonNullElse(labels.file, dataFile));

        Path checkpoint = modelFile.resolveSibling(modelFile.getFileName() + ".checkpoint");
        DataReader reader = reading.reader(this::say).idColumns(idColumns).ignoreColumns(ignoredColumns);
        labels.configure(reader);
        if (groupColumn != null) {
            reader.groupColumn(groupColumn);
        }
        Training training = new Training().allowGraph(true).seed(seed).provenance("data", nameOf(dataFile));
        training.messages(this::say);
        training.warnings(json ? warning -> {} : warning -> say("warning: " + warning));
        if (classifier != null) {
            training.classifier(
                    switch (classifier) {
                        case LOGISTIC -> LinearClassifier.logistic();
                        case SVM -> LinearClassifier.svm();
                        case RIDGE -> LinearClassifier.ridge();
                    });
        }
        if (baseFile != null) {
            refusePretrainingOptions();
            PsdModel base = load(baseFile);
            reader.like(base);
            training.from(base).provenance("from", nameOf(baseFile));
        } else {
            checkFlags(() -> pretraining.configure(reader, training, checkpoint, this::say));
        }
        Samples data = open(reader.forAnomalies(pretraining.architecture == Architecture.ANOMALY), dataFile);
        if (pretraining.unlabelled != null) {
            training.unlabelled(open(reading.reader(this::say).like(data), pretraining.unlabelled));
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
        Files.deleteIfExists(checkpoint);
        return report(result);
    }

    private void refusePretrainingOptions() {
        for (OptionSpec option :
                Objects.requireNonNull(spec.mixins().get("pretraining")).options()) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option.longestName())) {
                throw wrongCall(
                        "--from keeps the model's features as they are, so " + option.longestName() + " cannot apply");
            }
        }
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

    /** A model may be passed on, so it records no folders of the machine that made it. */
    private static String nameOf(Path file) {
        return String.valueOf(file.toAbsolutePath().normalize().getFileName());
    }
}
