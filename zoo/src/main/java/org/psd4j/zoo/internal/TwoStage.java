package org.psd4j.zoo.internal;

import java.util.List;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** The two-stage architecture for photographs. */
public final class TwoStage {
    private TwoStage() {}

    /** Returns the layers for images whose contrast has already been normalised. */
    public static List<Layer> layers(int channels, Overrides overrides) {
        ConvPsdLayer.Builder first = Stacks.rectified(new ConvPsdLayer.Builder(overrides.kernel(9)), 64, channels)
                .name("stage1")
                .contrastNormalization(9)
                .pooling(Pooling.average(10).stride(5));
        ConvPsdLayer.Builder second = new ConvPsdLayer.Builder(5)
                .name("stage2")
                .nOut(overrides.units(512))
                .rectifier(Rectifier.ABS);
        return List.of(
                overrides.lower(first, 0.5).build(),
                overrides
                        .last(second, overrides.units(512), Encoder.SHRINKAGE, 0.1)
                        .build(),
                new PowerNormalizationLayer(),
                PyramidPoolingLayer.max(1, 2, 4, 6).withUnitLevels());
    }
}
