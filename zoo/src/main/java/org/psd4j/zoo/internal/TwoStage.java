package org.psd4j.zoo.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** The two-stage architecture for photographs, with any of its design choices left out. */
public final class TwoStage {
    private TwoStage() {}

    /** What sets it apart from the paper's one stage. */
    public enum Choice {
        CONTRAST_BETWEEN_STAGES,
        SECOND_STAGE,
        SHRINKAGE,
        SQUARE_ROOT,
        MAX_POOLING,
        PYRAMID
    }

    /** The layers for images whose contrast has already been normalised. */
    public static List<Layer> layers(int channels, Overrides overrides, Set<Choice> without) {
        ConvPsdLayer.Builder first = firstStage(channels, overrides);
        if (!without.contains(Choice.CONTRAST_BETWEEN_STAGES)) {
            first.contrastNormalization(9);
        }
        return completed(List.of(first.build()), overrides, without);
    }

    /** A sister path, which normalises contrast after its pooling and a square root, and so makes other mistakes. */
    public static List<Layer> normalizingLate(int channels, Overrides overrides) {
        return completed(
                List.of(
                        firstStage(channels, overrides).build(),
                        new PowerNormalizationLayer(),
                        new ContrastNormalizationLayer(5)),
                overrides,
                Set.of());
    }

    private static ConvPsdLayer.Builder firstStage(int channels, Overrides overrides) {
        return overrides.lower(
                Stacks.rectified(new ConvPsdLayer.Builder(overrides.kernel(9)), 64, channels)
                        .name("stage1")
                        .pooling(Pooling.average(10).stride(5)),
                0.5);
    }

    private static List<Layer> completed(List<Layer> lower, Overrides overrides, Set<Choice> without) {
        List<Layer> layers = new ArrayList<>(lower);
        if (!without.contains(Choice.SECOND_STAGE)) {
            ConvPsdLayer.Builder second = new ConvPsdLayer.Builder(5)
                    .name("stage2")
                    .nOut(overrides.units(512))
                    .rectifier(Rectifier.ABS);
            layers.add(overrides
                    .last(
                            second,
                            overrides.units(512),
                            without.contains(Choice.SHRINKAGE) ? Encoder.TANH : Encoder.SHRINKAGE,
                            0.1)
                    .build());
        }
        if (!without.contains(Choice.SQUARE_ROOT)) {
            layers.add(new PowerNormalizationLayer());
        }
        int[] levels = without.contains(Choice.PYRAMID) ? new int[] {4} : new int[] {1, 2, 4, 6};
        layers.add((without.contains(Choice.MAX_POOLING)
                        ? PyramidPoolingLayer.average(levels)
                        : PyramidPoolingLayer.max(levels))
                .withUnitLevels());
        return layers;
    }
}
