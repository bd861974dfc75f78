package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.PsdModel;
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
            description = "A folder of images, an image, or an IDX, .npy, .ts, CSV or TSV file.")
    Path dataFile;

    @Option(names = "--from", paramLabel = "MODEL", description = "Take this model's features, and pretrain none.")
    @Nullable
    Path baseFile;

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
        if (baseFile == null) {
            checkFlags(() -> pretraining.configure(reader, training, checkpointOf(output), this::say));
            return Optional.empty();
        }
        for (OptionSpec option :
                Objects.requireNonNull(spec.mixins().get("pretraining")).options()) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option.longestName())) {
                throw wrongCall(
                        "--from keeps the model's features as they are, so " + option.longestName() + " cannot apply");
            }
        }
        PsdModel base = load(baseFile);
        reader.like(base);
        training.from(base).provenance("from", nameOf(baseFile));
        return Optional.of(base);
    }

    static Path checkpointOf(Path output) {
        return output.resolveSibling(output.getFileName() + ".checkpoint");
    }

    /** A model may be passed on, so it records no folders of the machine that made it. */
    private static String nameOf(Path file) {
        return String.valueOf(file.toAbsolutePath().normalize().getFileName());
    }
}
