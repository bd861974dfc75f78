package org.psd4j.zoo.internal;

import java.util.List;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Pooling;

/** Two whitened stages for small colour images. Their codes are non-negative, so each hue has units of its own. */
public final class SmallColour {
    private SmallColour() {}

    /** Returns the layers for images whose shorter side has this length. */
    public static List<Layer> layers(int side, Overrides overrides) {
        overrides.refuseSignedCodes("small-colour");
        int stride = Stacks.poolingStride(side);
        ConvPsdLayer.Builder first = WhitenedStages.onPixels("stage1", overrides.kernel(5), 96)
                .nonNegative(true)
                .pooling(Pooling.average(2 * stride).stride(stride));
        ConvPsdLayer.Builder second =
                WhitenedStages.onCodes("stage2", 3, 1024, 0.05, overrides).nonNegative(true);
        return List.of(
                overrides.lower(first, 0.08).build(),
                new PowerNormalizationLayer(),
                second.build(),
                PyramidPoolingLayer.max(1, 2, 3),
                new PowerNormalizationLayer(),
                new LengthNormalizationLayer());
    }
}
