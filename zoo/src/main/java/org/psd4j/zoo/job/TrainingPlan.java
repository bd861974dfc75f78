package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.BasePsdLayer;
import org.psd4j.PretrainResult;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.spi.ResumeException;
import org.psd4j.spi.Series;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.SignalRecipe;

/** The pretraining that {@link Training} does: the user's choices, with every default filled in to suit the samples. */
final class TrainingPlan {
    private static final int ROWS_PER_BATCH = 128;
    private static final int IMAGES_PER_BATCH = 32;
    private static final int IMAGE_EPOCHS = 3;
    private static final int MOST_EPOCHS = 300;

    /** A dense layer gets as many epochs as make this many steps, within reason. */
    private static final int DENSE_STEPS = 1500;

    /** Small-colour's wide stage is slow to train, and its features gain nothing after seeing this many images. */
    private static final int SMALL_COLOUR_IMAGES = 2000;

    /** A signal's patches are sampled, up to this many. */
    private static final int SIGNAL_PATCHES = 50_000;

    /** What the user set. A null is left to the plan. */
    record Choices(
            @Nullable Architecture architecture,
            boolean allowsGraph,
            @Nullable Normalization normalization,
            @Nullable Integer epochs,
            @Nullable Integer batchSize,
            long seed,
            Consumer<PsdZooModel.Builder> adjustments,
            Consumer<PsdPretrainer.Builder> pretraining) {}

    /** The features without a classifier, and the facts that their provenance should record. */
    record Outcome(PsdModel model, PretrainResult result, Optional<HeldOutFit> heldOut, Map<String, String> facts) {}

    /** Samples are read {@code perRead} at a time, and a step takes {@code perStep} rows, patches or crops. */
    private record Settings(Normalization normalization, int epochs, int perStep, int perRead) {}

    private final Choices choices;
    private final Samples data;
    private final Samples all;
    private final Warnings warned;
    private final boolean firstRelease;
    private final Architecture architecture;
    private final Settings settings;
    private final PsdZooModel network;
    private final BitSet heldOut;
    private final PsdPretrainer pretrainer;

    private TrainingPlan(Choices choices, Samples data, Samples all, Warnings warned, boolean firstRelease) {
        this.choices = choices;
        this.data = data;
        this.all = all;
        this.warned = warned;
        this.firstRelease = firstRelease;
        architecture = Objects.requireNonNullElseGet(choices.architecture(), this::suitingArchitecture);
        settings = architecture == Architecture.DENSE ? forRows() : isSignal() ? forSignals() : forImages();
        network = network();
        heldOut = isDenseTopK() ? HeldOutFit.choose(all.size(), choices.seed()) : new BitSet();
        pretrainer = pretrainer().build();
    }

    /** Throws what planning would, without allocating a network. {@code all} is the data, then any unlabelled more. */
    static void check(Choices choices, Samples data, Samples all) {
        new TrainingPlan(choices, data, all, new Warnings(warning -> {}), false).requireMemory();
    }

    /** Plans and pretrains. A checkpoint that today's defaults do not fit may be one that the first release left. */
    static Outcome pretrain(Choices choices, Samples data, Samples all, Consumer<String> messages, Warnings warned) {
        try {
            return new TrainingPlan(choices, data, all, warned, false).run(messages);
        } catch (ResumeException refusal) {
            messages.accept("The checkpoint does not fit these settings. Trying those that release 0.1.0 chose");
            try {
                return new TrainingPlan(choices, data, all, warned, true).run(messages);
            } catch (ResumeException | IllegalArgumentException again) {
                throw refusal;
            }
        }
    }

    private Architecture suitingArchitecture() {
        Architecture list = Architecture.suiting(data.shape());
        if (firstRelease) {
            return list == Architecture.SMALL_COLOUR ? Architecture.SMALL_IMAGE : list;
        }
        // Images of many bands are not photographs, and their mean would throw most of them away.
        boolean photographs = list == Architecture.TWO_STAGE && data.shape()[0] <= 3;
        return photographs && choices.allowsGraph() ? Architecture.MULTI_PATH : list;
    }

    private void requireMemory() {
        int[] shape = data.shape();
        MemoryEstimate estimate = architecture.isGraph()
                ? MemoryEstimate.of(network.graphConf(), shape, all.size(), settings.perRead(), settings.perStep())
                : MemoryEstimate.of(network.conf(), shape, all.size(), settings.perRead(), settings.perStep());
        estimate.requireAvailable();
    }

    private Settings forRows() {
        // With plenty of rows, larger steps share the cost of each update.
        int multiple = firstRelease ? 1 : Math.max(1, Math.min(4, all.size() / (ROWS_PER_BATCH * DENSE_STEPS)));
        int perStep = batchSizeOr(multiple * ROWS_PER_BATCH);
        double stepsPerEpoch = Math.ceil((double) all.size() / Math.max(1, perStep));
        return new Settings(
                normalizationOr(data.columns().isPresent() ? Normalization.COLUMN : Normalization.CENTER),
                epochsOr((int) Math.min(MOST_EPOCHS, Math.ceil(DENSE_STEPS / stepsPerEpoch))),
                perStep,
                perStep);
    }

    /** Gives few or short series as many steps as two passes over a full sample. Most have at least two dilations. */
    private Settings forSignals() {
        long patches = Math.min(SIGNAL_PATCHES, 2L * all.size() * data.shape()[1]);
        return new Settings(
                normalizationOr(Normalization.COLUMN),
                epochsOr((int) Math.min(MOST_EPOCHS, 2 * SIGNAL_PATCHES / patches)),
                batchSizeOr(ROWS_PER_BATCH),
                IMAGES_PER_BATCH);
    }

    private Settings forImages() {
        int epochs = architecture == Architecture.SMALL_COLOUR
                ? Math.min(IMAGE_EPOCHS, (SMALL_COLOUR_IMAGES - 1) / Math.max(1, all.size()) + 1)
                : IMAGE_EPOCHS;
        return new Settings(
                normalizationOr(Normalization.NONE), epochsOr(epochs), batchSizeOr(ROWS_PER_BATCH), IMAGES_PER_BATCH);
    }

    private Normalization normalizationOr(Normalization usual) {
        return Objects.requireNonNullElse(choices.normalization(), usual);
    }

    private int epochsOr(int usual) {
        return Objects.requireNonNullElse(choices.epochs(), usual);
    }

    private int batchSizeOr(int usual) {
        return Objects.requireNonNullElse(choices.batchSize(), usual);
    }

    /** The architecture itself refuses samples of any other shape. */
    private boolean isSignal() {
        return architecture == Architecture.SIGNAL && data.shape().length == 2;
    }

    private boolean isDenseTopK() {
        return architecture == Architecture.DENSE
                && network.conf().getConf(0).getLayer() instanceof BasePsdLayer psd
                && psd.getEncoder() == Encoder.TOP_K;
    }

    private PsdZooModel network() {
        PsdZooModel.Builder zoo = PsdZooModel.builder(architecture)
                .inputShape(data.shape())
                .classes(data.classNames().size())
                .seed(choices.seed());
        if (!firstRelease) {
            zoo.suitedTo(all.size());
        }
        if (isSignal()) {
            zoo.kernel(SignalRecipe.tapsFor(shortestSeries()));
        }
        choices.adjustments().accept(zoo);
        return zoo.build();
    }

    private int shortestSeries() {
        IntSummaryStatistics lengths = new IntSummaryStatistics();
        all.forEachBatch((batch, from) ->
                lengths.combine(Arrays.stream(Series.lengths(batch)).summaryStatistics()));
        return lengths.getMin();
    }

    private PsdPretrainer.Builder pretrainer() {
        PsdPretrainer.Builder builder = PsdPretrainer.builder()
                .epochs(settings.epochs())
                .batchSize(settings.perStep())
                .listener(warned);
        if (architecture == Architecture.DENSE && !firstRelease) {
            builder.batchesPerEpoch((all.size() - heldOut.cardinality() - 1) / Math.max(1, settings.perStep()) + 1);
        }
        if (isSignal()) {
            builder.sampleSize(SIGNAL_PATCHES);
        }
        choices.pretraining().accept(builder);
        return builder;
    }

    private Outcome run(Consumer<String> messages) {
        requireMemory();
        String scaling = settings.normalization().name().toLowerCase(Locale.ROOT);
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("samples", Integer.toString(all.size()));
        facts.put("architecture", architecture.toString());
        facts.put("normalization", scaling);
        facts.put("epochs", Integer.toString(settings.epochs()));
        facts.put("batchSize", Integer.toString(settings.perStep()));
        messages.accept("%d samples of %s: architecture %s, normalization %s, %d epochs"
                .formatted(all.size(), Arrays.toString(all.shape()), architecture, scaling, settings.epochs()));
        Model layers = architecture.isGraph() ? network.initGraph() : network.init();
        Inspection.describeLayers(layers).forEach(messages);
        Preprocessing preprocessing = firstRelease && settings.normalization() == Normalization.COLUMN
                ? FirstRelease.byColumn(all)
                : Scaling.fit(settings.normalization(), all, warned::onWarning);
        Samples raw = all.as(preprocessing.inputType());
        Samples training = raw.filter(row -> !heldOut.get(row));
        Samples input = training.map(preprocessing::apply).as(DataType.FLOAT);
        PretrainResult result =
                pretrainer.pretrain(layers, input.shuffled(settings.perRead(), choices.seed(), List.of()));
        PsdModel model = PsdModel.builder(layers, preprocessing).build();
        Optional<HeldOutFit> fit = heldOut.isEmpty()
                ? Optional.empty()
                : Optional.of(new HeldOutFit(model, training, raw.filter(heldOut::get)));
        return new Outcome(model, result, fit, facts);
    }
}
