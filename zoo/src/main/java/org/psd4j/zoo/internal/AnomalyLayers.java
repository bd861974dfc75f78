package org.psd4j.zoo.internal;

import java.util.List;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.activations.Activation;
import org.psd4j.PsdLayer;
import org.psd4j.options.Encoder;

/** The anomaly architecture: a linear layer that whitens and appends a constant, and one active unit of many. */
public final class AnomalyLayers {
    private static final int UNITS = 256;

    private AnomalyLayers() {}

    public static List<Layer> of(int[] shape, Overrides given) {
        if (shape.length != 1) {
            throw new IllegalArgumentException(
                    "The anomaly layers take flat rows. Use Training for windows and images.");
        }
        given.requireOnly("anomaly", Overrides.UNITS, Overrides.NON_NEGATIVE);
        given.refuseSignedCodes("anomaly");
        return List.of(
                new DenseLayer.Builder()
                        .name("whitening")
                        .nOut(shape[0] + 1)
                        .activation(Activation.IDENTITY)
                        .build(),
                new PsdLayer.Builder()
                        .name("stage1")
                        .nOut(given.units(UNITS))
                        .encoder(Encoder.TOP_K)
                        .active(1)
                        .nonNegative(true)
                        .build());
    }
}
