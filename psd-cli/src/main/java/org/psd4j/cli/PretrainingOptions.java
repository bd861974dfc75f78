package org.psd4j.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.PretrainListener;
import org.psd4j.model.Normalization;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.job.Training;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that shape the features, none of which go with {@code --from}. */
final class PretrainingOptions {
    /** The flags that {@link #shape} applies. */
    static final List<String> SHAPING = List.of(
            "--arch",
            "--size",
            "--grey",
            "--spectrogram",
            "--normalize",
            "--units",
            "--kernel",
            "--lambda",
            "--density",
            "--active",
            "--alpha",
            "--encoder",
            "--rounds",
            "--non-negative");

    private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,4})[xX×]([1-9]\\d{0,4})");

    @Option(names = "--arch", paramLabel = "NAME", description = "${COMPLETION-CANDIDATES} (default: by the data).")
    @Nullable
    Architecture architecture;

    @Option(names = "--size", paramLabel = "HxW", description = "Stretch images to this size.")
    @Nullable
    String size;

    @Option(names = "--grey", description = "Drop the images' colour.")
    boolean grey;

    @Option(
            names = "--spectrogram",
            negatable = true,
            description = "Start with log power in bands (default: for WAV).")
    @Nullable
    Boolean spectrogram;

    @Option(names = "--normalize", paramLabel = "HOW", description = "none, center, global, column or sample.")
    @Nullable
    Normalization normalization;

    @Option(names = "--units", paramLabel = "N", description = "Units of the last stage.")
    @Nullable
    Integer units;

    @Option(names = "--kernel", paramLabel = "N", description = "Side of the first stage's filters.")
    @Nullable
    Integer kernel;

    @Option(names = "--lambda", paramLabel = "X", description = "A fixed sparsity weight for the last stage.")
    @Nullable
    Double lambda;

    @Option(names = "--density", paramLabel = "X", description = "Or the share of its codes that are non-zero.")
    @Nullable
    Double density;

    @Option(names = "--active", paramLabel = "K", description = "Or their number. A dense model then uses top-k.")
    @Nullable
    Double active;

    @Option(
            names = "--alpha",
            paramLabel = "X",
            description = "Weight of the prediction term, 0 to Infinity (default: by the encoder).")
    @Nullable
    Double alpha;

    @Option(
            names = "--encoder",
            paramLabel = "KIND",
            converter = EncoderName.class,
            description = "tanh, shrinkage, threshold or top-k, for the last stage.")
    @Nullable
    Encoder encoder;

    @Option(names = "--rounds", paramLabel = "N", description = "How many times a threshold or top-k predictor runs.")
    @Nullable
    Integer rounds;

    @Option(names = "--non-negative", description = "Keep the last stage's codes from going below zero.")
    boolean nonNegative;

    /** Spells {@code TOP_K} as {@code top-k}. */
    static final class EncoderName implements ITypeConverter<Encoder> {
        @Override
        public Encoder convert(String name) {
            return Arrays.stream(Encoder.values())
                    .filter(encoder -> encoder.name().equalsIgnoreCase(name.replace('-', '_')))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException(
                            "expected tanh, shrinkage, threshold or top-k, but got " + name));
        }
    }

    @Option(names = "--epochs", paramLabel = "N", description = "Epochs for each stage (default: by the data).")
    @Nullable
    Integer epochs;

    @Option(names = "--batch-size", paramLabel = "N", description = "Rows or patches in a step (default: 128).")
    @Nullable
    Integer batchSize;

    @Option(
            names = "--learning-rate",
            paramLabel = "X",
            description = "A constant rate for Adam (default: one that decays).")
    @Nullable
    Double learningRate;

    @Option(names = "--resume", description = "Go on from the checkpoint that an interrupted run left.")
    boolean resume;

    @Option(names = "--checkpoint-seconds", paramLabel = "X", description = "Time between checkpoints (default: 30).")
    @Nullable
    Double checkpointSeconds;

    /** Applies the flags that say what the network is. */
    void shape(DataReader reader, Training training) {
        reader.grey(grey)
                .signals(architecture == Architecture.SIGNAL || Boolean.TRUE.equals(spectrogram))
                .forAnomalies(architecture == Architecture.ANOMALY);
        given(size, text -> resize(reader, text));
        given(architecture, training::architecture);
        given(spectrogram, training::spectrogram);
        given(normalization, training::normalization);
        training.adjust(this::adjust);
    }

    /** Applies the flags that say how it is trained. */
    void schedule(Training training, boolean anomaly, Path checkpoint, Consumer<String> say) {
        if (learningRate != null && !(learningRate > 0 && Double.isFinite(learningRate))) {
            throw new IllegalArgumentException("--learning-rate must be positive, but got " + learningRate);
        }
        if (resume != Files.exists(checkpoint)) {
            say.accept(
                    resume
                            ? "There is no " + checkpoint + ", so this run starts from the beginning."
                            : "warning: this run will replace " + checkpoint + ". Add --resume to go on from it.");
        }

        given(epochs, training::epochs);
        given(batchSize, training::batchSize);
        given(learningRate, rate -> training.provenance("learningRate", rate.toString()));
        // An anomaly model has no checkpoints, so it is only given these settings, to refuse, if the user asked.
        if (anomaly && learningRate == null && checkpointSeconds == null && !resume) {
            return;
        }
        double seconds = Objects.requireNonNullElse(checkpointSeconds, 30.0);
        training.pretraining(pretrainer -> {
            pretrainer
                    .checkpoint(checkpoint, Duration.ofNanos((long) (1e9 * seconds)))
                    .resume(resume)
                    .listener(PretrainListener.progressBar());
            given(learningRate, rate -> pretrainer.updater(new Adam(rate)));
        });
    }

    private void adjust(PsdZooModel.Builder model) {
        given(units, model::units);
        given(kernel, model::kernel);
        given(lambda, model::lambda);
        given(density, model::density);
        given(active, model::active);
        given(alpha, model::alpha);
        given(encoder, model::encoder);
        given(rounds, model::rounds);
        if (nonNegative) {
            model.nonNegative(true);
        }
    }

    private static void resize(DataReader reader, String size) {
        Matcher parts = SIZE.matcher(size);
        if (!parts.matches()) {
            throw new IllegalArgumentException("--size must be a height and a width, such as 96x128, but got " + size);
        }
        reader.size(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    private static <T> void given(@Nullable T value, Consumer<T> use) {
        if (value != null) {
            use.accept(value);
        }
    }
}
