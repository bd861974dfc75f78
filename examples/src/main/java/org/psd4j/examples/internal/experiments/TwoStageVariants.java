package org.psd4j.examples.internal.experiments;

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

/**
 * The zoo's two-stage architecture, for grey images whose contrast has already been normalised, with any of its design
 * choices left out.
 *
 * @param units the second stage's units
 * @param density the second stage's density
 */
record TwoStageVariants(int units, double density) {
    static final TwoStageVariants ZOO = new TwoStageVariants(512, 0.1);

    /** What sets the architecture apart from the paper's one stage. */
    enum Choice {
        CONTRAST_BETWEEN_STAGES,
        SECOND_STAGE,
        SHRINKAGE,
        SQUARE_ROOT,
        MAX_POOLING,
        PYRAMID
    }

    List<Layer> without(Set<Choice> removed) {
        ConvPsdLayer.Builder first = firstStage();
        if (!removed.contains(Choice.CONTRAST_BETWEEN_STAGES)) {
            first.contrastNormalization(9);
        }
        return completed(List.of(first.build()), removed);
    }

    /** Returns a second path, which normalises contrast after pooling and a square root, and makes other mistakes. */
    List<Layer> normalizingLate() {
        return completed(
                List.of(firstStage().build(), new PowerNormalizationLayer(), new ContrastNormalizationLayer(5)),
                Set.of());
    }

    private static ConvPsdLayer.Builder firstStage() {
        return new ConvPsdLayer.Builder(9)
                .name("stage1")
                .nOut(64)
                .density(0.5)
                .rectifier(Rectifier.ABS)
                .pooling(Pooling.average(10).stride(5));
    }

    private List<Layer> completed(List<Layer> lower, Set<Choice> removed) {
        List<Layer> layers = new ArrayList<>(lower);
        if (!removed.contains(Choice.SECOND_STAGE)) {
            layers.add(new ConvPsdLayer.Builder(5)
                    .name("stage2")
                    .nOut(units)
                    .density(density)
                    .encoder(removed.contains(Choice.SHRINKAGE) ? Encoder.TANH : Encoder.SHRINKAGE)
                    .rectifier(Rectifier.ABS)
                    .build());
        }
        if (!removed.contains(Choice.SQUARE_ROOT)) {
            layers.add(new PowerNormalizationLayer());
        }
        int[] levels = removed.contains(Choice.PYRAMID) ? new int[] {4} : new int[] {1, 2, 4, 6};
        layers.add((removed.contains(Choice.MAX_POOLING)
                        ? PyramidPoolingLayer.average(levels)
                        : PyramidPoolingLayer.max(levels))
                .withUnitLevels());
        return layers;
    }
}
