package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.PsdPretrainer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.Normalization;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.SignalRecipe;

/**
 * How a {@link FeatureJob} pretrains on one kind of sample, unless the user says otherwise.
 *
 * @param perStep the rows, patches or crops in a training step
 * @param perRead the samples that are read at a time
 * @param network suits the architecture to the samples
 * @param pretrainer suits the pretrainer to them, given how many are trained on
 */
record PretrainingDefaults(
        Normalization normalization,
        int epochs,
        int perStep,
        int perRead,
        Consumer<PsdZooModel.Builder> network,
        ObjIntConsumer<PsdPretrainer.Builder> pretrainer) {
    private static final int ROWS_PER_BATCH = 128;
    private static final int IMAGES_PER_BATCH = 32;
    private static final int IMAGE_EPOCHS = 3;
    private static final int MOST_EPOCHS = 300;

    /** A dense layer gets as many epochs as make this many steps, within reason. */
    private static final int DENSE_STEPS = 1500;

    /** Small-colour's wide stage is slow to train, and its features gain nothing after seeing this many images. */
    private static final int SMALL_COLOUR_IMAGES = 2000;

    /** Long series are read fewer at a time, so that a batch has about this many values at most. */
    private static final int SERIES_VALUES = 1 << 24;

    /** A signal's patches are sampled, up to this many. */
    private static final int SIGNAL_PATCHES = 50_000;

    /**
     * Chooses for the labelled {@code data}, which {@code all} follows with any unlabelled samples.
     *
     * @param firstRelease whether to choose as the first release did, so that its checkpoints resume
     */
    static PretrainingDefaults of(
            Architecture architecture,
            Samples data,
            Samples all,
            @Nullable Integer batchSize,
            Optional<SpectrogramLayer> frontEnd,
            boolean firstRelease) {
        int perStep = Objects.requireNonNullElse(batchSize, ROWS_PER_BATCH);
        if (architecture == Architecture.DENSE) {
            // With plenty of rows, larger steps share the cost of each update.
            int multiple = Math.max(1, Math.min(4, all.size() / (ROWS_PER_BATCH * DENSE_STEPS)));
            return forRows(data, all, batchSize != null || firstRelease ? perStep : multiple * perStep, firstRelease);
        }
        // The architecture itself refuses samples that are not series.
        if (architecture == Architecture.SIGNAL && data.input().hasTime()) {
            return forSeries(data, all, perStep, frontEnd);
        }
        int epochs = architecture == Architecture.SMALL_COLOUR
                ? Math.min(IMAGE_EPOCHS, (SMALL_COLOUR_IMAGES - 1) / Math.max(1, all.size()) + 1)
                : IMAGE_EPOCHS;
        return new PretrainingDefaults(
                Normalization.NONE, epochs, perStep, IMAGES_PER_BATCH, network -> {}, (pretrainer, size) -> {});
    }

    /** Returns the pretrainer for so many samples, with the user's choices over these defaults. */
    PsdPretrainer.Builder pretrainer(Choices choices, int samples) {
        PsdPretrainer.Builder builder = PsdPretrainer.builder()
                .epochs(Objects.requireNonNullElse(choices.epochs, epochs))
                .batchSize(perStep);
        pretrainer.accept(builder, samples);
        choices.pretraining.accept(builder);
        return builder;
    }

    private static PretrainingDefaults forRows(Samples data, Samples all, int perStep, boolean firstRelease) {
        double stepsPerEpoch = Math.ceil((double) all.size() / Math.max(1, perStep));
        return new PretrainingDefaults(
                data.columns().isPresent() ? Normalization.COLUMN : Normalization.CENTER,
                (int) Math.min(MOST_EPOCHS, Math.ceil(DENSE_STEPS / stepsPerEpoch)),
                perStep,
                perStep,
                firstRelease ? network -> {} : network -> network.suitedTo(all.size()),
                firstRelease
                        ? (pretrainer, size) -> {}
                        : (pretrainer, size) -> pretrainer.batchesPerEpoch((size - 1) / Math.max(1, perStep) + 1));
    }

    /** Gives few or short series as many steps as two passes over a full sample. Most have at least two dilations. */
    private static PretrainingDefaults forSeries(
            Samples data, Samples all, int perStep, Optional<SpectrogramLayer> frontEnd) {
        IntSummaryStatistics lengths = Arrays.stream(all.lengths())
                .map(steps -> frontEnd.map(layer -> layer.frames(steps)).orElse(steps))
                .summaryStatistics();
        long patches = Math.min(
                SIGNAL_PATCHES, frontEnd.isPresent() ? 2 * lengths.getSum() : 2L * all.size() * data.shape()[1]);
        // How loud a clip is says more of the microphone than of the source.
        return new PretrainingDefaults(
                frontEnd.isPresent() ? Normalization.SAMPLE : Normalization.COLUMN,
                (int) Math.min(MOST_EPOCHS, 2 * SIGNAL_PATCHES / patches),
                perStep,
                Math.max(
                        1,
                        Math.min(IMAGES_PER_BATCH, SERIES_VALUES / all.input().values())),
                network -> network.kernel(SignalRecipe.tapsFor(lengths.getMin())),
                (pretrainer, size) -> pretrainer.sampleSize(SIGNAL_PATCHES));
    }
}
