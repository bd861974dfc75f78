package org.psd4j.examples.internal;

import java.util.Random;
import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.BasePsdLayer;

/** What an accuracy has to be set beside. */
public final class Controls {
    private Controls() {}

    /**
     * Returns a copy with Gaussian filters and no biases in every PSD layer. All units get the mean length and gain of
     * the learned ones, so that the control works its nonlinearity as hard: a newly initialised layer would be a weaker
     * one.
     */
    public static MultiLayerNetwork withRandomFilters(MultiLayerNetwork trained, long seed) {
        MultiLayerNetwork control = trained.clone();
        randomize(control, seed);
        return control;
    }

    /** Does the same to a network of either kind, in place. */
    public static void randomize(Model network, long seed) {
        Random random = new Random(seed);
        for (Layer layer : Networks.layers(network)) {
            if (layer.conf().getLayer() instanceof BasePsdLayer) {
                INDArray filters = layer.getParam("W");
                double spread = Measures.rootMeanSquare(filters);
                double[] drawn = DoubleStream.generate(() -> spread * random.nextGaussian())
                        .limit(filters.length())
                        .toArray();
                filters.assign(
                        Nd4j.createFromArray(drawn).castTo(filters.dataType()).reshape(filters.shape()));
                layer.getParam("b").assign(0);
                layer.getParam("gain").assign(layer.getParam("gain").ameanNumber());
            }
        }
    }
}
