package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.SpectrogramLayer;

/**
 * Standardises a signal's summary for the classifier, since shares, means and maxima differ in scale. The classifier's
 * weights take the scaling in afterwards, so a model holds no trace of it.
 */
record SummaryScaling(INDArray mean, INDArray factor) {
    /** Each deviation is raised by this share of the mean one, so that a unit which hardly fires is not magnified. */
    private static final double FLOOR = 0.1;

    /** The variance of the channels' means, which alone tell postures apart, as a share of that of all the rest. */
    static final double MEANS_SHARE = 0.1;

    /**
     * That share where the means are a spectrum that classifies as well alone, as it does for the steady sound of a
     * machine.
     */
    static final double SPECTRUM_SHARE = 3;

    /** Series that were each centred have means of mere rounding, which must stay small. */
    private static final double MEANS_FLOOR = 0.3;

    /** Measures features of [samples, width], if the network's first layer is what summarised them. */
    static Optional<SummaryScaling> of(Model network, double meansShare, Supplier<INDArray> sample) {
        if (!(network instanceof MultiLayerNetwork list
                && list.getLayer(
                                        list.getLayer(0).conf().getLayer() instanceof SpectrogramLayer
                                                        && list.getnLayers() > 1
                                                ? 1
                                                : 0)
                                .conf()
                                .getLayer()
                        instanceof Conv1dPsdLayer layer
                && layer.isPoolOverTime())) {
            return Optional.empty();
        }
        INDArray features = sample.get();
        double[] deviation = features.std(false, 0).toDoubleVector();
        int means = layer.isRemovePatchMean() ? (int) layer.getNIn() : 0;
        int pooled = deviation.length - means;
        double usual = Arrays.stream(deviation, 0, pooled).average().orElse(0);
        double[] factor = new double[deviation.length];
        double variance = 0;
        for (int column = 0; column < pooled; column++) {
            factor[column] = deviation[column] > 0 ? 1 / (deviation[column] + FLOOR * usual) : 0;
            variance += Math.pow(factor[column] * deviation[column], 2);
        }
        for (int column = pooled; column < factor.length; column++) {
            factor[column] =
                    Math.sqrt(meansShare * Math.max(1, variance) / means) / Math.max(MEANS_FLOOR, deviation[column]);
        }
        return Optional.of(new SummaryScaling(
                features.mean(true, 0),
                Nd4j.createFromArray(factor).castTo(features.dataType()).reshape(1, -1)));
    }

    /** Scales features in place. */
    void apply(INDArray features) {
        features.subiRowVector(mean).muliRowVector(factor);
    }

    /** Makes an output layer that was fitted to scaled features take them unscaled. */
    void foldInto(Layer head) {
        INDArray weights = head.getParam("W").muliColumnVector(factor.reshape(-1, 1));
        INDArray bias = head.getParam("b");
        bias.subi(mean.mmul(weights).reshape(bias.shape()));
    }
}
