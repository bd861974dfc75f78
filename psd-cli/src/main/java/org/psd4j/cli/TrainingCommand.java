package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.job.Training;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * What {@code train} and {@code suggest} share: reading DATA, and features that are pretrained on it or taken from a
 * model.
 */
abstract class TrainingCommand extends Subcommand {
    @Parameters(
            paramLabel = "DATA",
            description = "Images or WAV files, or an IDX, .npy, safetensors, .ts, CSV, TSV or Parquet file.")
    Path dataFile;

    @Option(names = "--from", paramLabel = "MODEL", description = "Take this model's features, and pretrain none.")
    @Nullable
    Path baseFile;

    @Option(
            names = "--continue",
            paramLabel = "MODEL",
            description = "Pretrain this model's features further, on DATA.")
    @Nullable
    Path continuedFile;

    @Mixin
    LabelOptions labels;

    @Option(names = "--id-columns", split = ",", paramLabel = "COLUMN", description = "Columns to copy to results.")
    List<String> idColumns = new ArrayList<>();

    @Option(names = "--ignore-columns", split = ",", paramLabel = "COLUMN", description = "Columns to leave out.")
    List<String> ignoredColumns = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "N", description = "Default: 1.")
    long seed = 1;

    @Mixin
    ReadingOptions reading;

    @Mixin
    PretrainingOptions pretraining;

    final DataReader reader() {
        return labels.configure(reading.reader(this::say).idColumns(idColumns).ignoreColumns(ignoredColumns));
    }

    final Training training() {
        return new Training()
                .allowGraph(true)
                .seed(seed)
                .provenance("data", nameOf(dataFile))
                .messages(this::say)
                .warnings(json ? warning -> {} : warning -> say("warning: " + warning));
    }

    /** Returns the model of {@code --from}, or else sets up pretraining, with a checkpoint beside the output. */
    final Optional<PsdModel> features(DataReader reader, Training training, Path output) throws IOException {
        if (baseFile != null) {
            refuse(
                    "--from keeps the model's features as they are",
                    Stream.concat(
                            Stream.of("--continue"),
                            Objects.requireNonNull(spec.mixins().get("pretraining")).options().stream()
                                    .map(OptionSpec::longestName)));
            PsdModel base = load(baseFile);
            reader.like(base);
            training.from(base).provenance("from", nameOf(baseFile));
            return Optional.of(base);
        }
        if (continuedFile == null) {
            checkFlags(() -> pretraining.shape(reader, training));
            checkFlags(() -> pretraining.schedule(
                    training, pretraining.architecture == Architecture.ANOMALY, checkpointOf(output), this::say));
        } else {
            refuse("--continue keeps the model's layers and normalisation", PretrainingOptions.SHAPING.stream());
            PsdModel earlier = load(continuedFile);
            reader.like(earlier);
            training.continuing(earlier).provenance("continues", nameOf(continuedFile));
            checkFlags(() -> pretraining.schedule(training, earlier.raisesAlarms(), checkpointOf(output), this::say));
        }
        return Optional.empty();
    }

    private void refuse(String reason, Stream<String> flags) {
        flags.filter(spec.commandLine().getParseResult()::hasMatchedOption)
                .findFirst()
                .ifPresent(flag -> {
                    throw wrongCall(reason + ", so " + flag + " cannot apply");
                });
    }

    static Path checkpointOf(Path output) {
        return output.resolveSibling(output.getFileName() + ".checkpoint");
    }

    /** A model may be passed on, so it records no folders of the machine that made it. */
    private static String nameOf(Path file) {
        return String.valueOf(file.toAbsolutePath().normalize().getFileName());
    }
}
