package org.psd4j.zoo;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.model.Input;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.internal.AnomalyLayers;
import org.psd4j.zoo.internal.Overrides;
import org.psd4j.zoo.internal.SignalRecipe;
import org.psd4j.zoo.internal.SmallColour;
import org.psd4j.zoo.internal.Stacks;
import org.psd4j.zoo.internal.TwoStage;

/** The zoo's architectures, up to their features. {@link PsdZooModel} builds them. */
public enum Architecture {
    /** One layer of 256 shrinkage units, for tables and embeddings. Under a classifier, each sign has an output. */
    DENSE,
    /** The paper's: local normalisation, 64 filters of 9×9, absolute value, and averages over 12×12 at stride 4. */
    ONE_STAGE,
    /** Two stages and a spatial pyramid, for photographs of about 143 pixels a side. */
    TWO_STAGE,
    /** Two stages and a spatial pyramid, for images of 28 to 64 pixels. */
    SMALL_IMAGE,
    /**
     * For alarms: whitening and one active unit of many or, for images, a graph that maps their unusual places. {@code
     * Training} fits the statistics and the threshold.
     */
    ANOMALY,
    /** 64 filters along time at up to six dilations, pooled over the whole of a series of any length. */
    SIGNAL,
    /** Two whitened stages and a grid of averages, for colour images of 28 to 64 pixels. */
    SMALL_COLOUR,
    /** Paths of two stages side by side, for photographs. It is a graph: see {@link PsdZooModel#initGraph}. */
    MULTI_PATH;

    private static final int SMALLEST_IMAGE = 16;
    private static final int LARGEST_SMALL_IMAGE = 64;

    /**
     * Returns the list of layers that suits samples of [width], [channels, time] or [channels, height, width]. It is
     * never a {@link #isGraph graph}.
     */
    public static Architecture suiting(int... shape) {
        Input input = Input.of(shape);
        if (input.hasTime()) {
            return SIGNAL;
        }
        int side = input instanceof Input.Image image ? Math.min(image.height(), image.width()) : 0;
        if (side < SMALLEST_IMAGE) {
            return DENSE;
        }
        return side > LARGEST_SMALL_IMAGE ? TWO_STAGE : shape[0] == 3 ? SMALL_COLOUR : SMALL_IMAGE;
    }

    /** {@return whether the network is a {@code ComputationGraph}, and not a {@code MultiLayerNetwork}} */
    public boolean isGraph() {
        return this == MULTI_PATH;
    }

    /** Returns the name as the command line spells it, such as {@code two-stage}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    void requireSuits(int[] shape) {
        Input input = Input.of(shape);
        if (this == SIGNAL ? !input.hasTime() : this == DENSE && input.hasTime()) {
            throw new IllegalArgumentException(
                    "Samples of [channels, time] and the signal architecture go together, but got %s and %s."
                            .formatted(Arrays.toString(shape), this));
        }
        if (this != SIGNAL && this != DENSE && this != ANOMALY && !(input instanceof Input.Image)) {
            throw new IllegalArgumentException("The %s architecture needs images, but the samples are %s. Use dense."
                    .formatted(this, Arrays.toString(shape)));
        }
    }

    List<Layer> layers(int[] shape, Overrides overrides, boolean classifies) {
        requireSuits(shape);
        return switch (this) {
            case MULTI_PATH ->
                throw new IllegalStateException("The multi-path architecture is a graph. Call initGraph().");
            case SMALL_COLOUR -> SmallColour.layers(Math.min(shape[1], shape[2]), overrides);
            case ANOMALY -> AnomalyLayers.of(shape, overrides);
            case DENSE -> dense(overrides, classifies);
            case SIGNAL -> SignalRecipe.layers(shape[0], shape[1], overrides);
            case ONE_STAGE -> Stacks.onRawPixels(oneStage(shape[0], overrides));
            case TWO_STAGE -> Stacks.onRawPixels(TwoStage.layers(shape[0], overrides));
            case SMALL_IMAGE -> smallImage(shape[0], Math.min(shape[1], shape[2]), overrides);
        };
    }

    private static List<Layer> dense(Overrides overrides, boolean classifies) {
        overrides.refuse("dense", Overrides.KERNEL);
        PsdLayer.Builder stage = new PsdLayer.Builder()
                .name("stage1")
                .nOut((classifies ? 2 : 1) * overrides.units(256))
                .rectifier(classifies ? Rectifier.SPLIT : Rectifier.NONE);
        return List.of(overrides
                .last(stage, overrides.units(256), Encoder.SHRINKAGE, null)
                .build());
    }

    private static List<Layer> oneStage(int channels, Overrides overrides) {
        ConvPsdLayer.Builder stage = Stacks.rectified(
                        new ConvPsdLayer.Builder(overrides.kernel(9)), overrides.units(64), channels)
                .name("stage1")
                .pooling(Pooling.average(12).stride(4));
        return List.of(
                overrides.last(stage, overrides.units(64), Encoder.TANH, null).build());
    }

    private static List<Layer> smallImage(int channels, int side, Overrides overrides) {
        ConvPsdLayer.Builder first = Stacks.rectified(new ConvPsdLayer.Builder(overrides.kernel(7)), 32, channels)
                .name("stage1")
                .encoder(Encoder.SHRINKAGE)
                .removePatchMean(true)
                .pooling(Pooling.average(Stacks.poolingStride(side)));
        ConvPsdLayer.Builder second = new ConvPsdLayer.Builder(5)
                .name("stage2")
                .nOut(overrides.units(256))
                .removePatchMean(true)
                .rectifier(Rectifier.ABS);
        return List.of(
                overrides.lower(first, 0.2).build(),
                new PowerNormalizationLayer(),
                overrides
                        .last(second, overrides.units(256), Encoder.SHRINKAGE, 0.1)
                        .build(),
                PyramidPoolingLayer.max(1, 2, 4),
                new PowerNormalizationLayer(),
                new LengthNormalizationLayer());
    }
}
