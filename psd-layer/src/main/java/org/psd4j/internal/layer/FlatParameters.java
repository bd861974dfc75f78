package org.psd4j.internal.layer;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.coding.Parameters;
import org.psd4j.internal.coding.PredictorWeights;
import org.psd4j.internal.coding.Weights;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;

/** Moves matrices in and out of a flat array of a layer's parameters, or of their gradients. */
public record FlatParameters(LayerSpec spec, INDArray flat, Kernels kernels) {

    public Parameters read() {
        Double fixed = spec.lambda();
        return new Parameters(readWeights(), fixed != null ? fixed : scalar(Param.LAMBDA), scalar(Param.SCALE));
    }

    public void write(Parameters parameters) {
        write(parameters.weights());
        write(Param.PRETRAINED_GAIN, parameters.weights().predictor().gain());
        flat.putScalar(Param.LAMBDA.start(spec), parameters.lambda());
        flat.putScalar(Param.SCALE.start(spec), parameters.scale());
    }

    /** Whether the predictor has moved since it was pretrained. */
    public boolean fineTuned() {
        return scalar(Param.SCALE) > 0
                && !Arrays.equals(
                        read(Param.GAIN).toDoubles(),
                        read(Param.PRETRAINED_GAIN).toDoubles());
    }

    Weights readWeights() {
        return new Weights(readPredictor(), read(Param.DICTIONARY));
    }

    PredictorWeights readPredictor() {
        return new PredictorWeights(read(Param.FILTERS), read(Param.BIAS), read(Param.GAIN));
    }

    void write(Weights weights) {
        write(weights.predictor());
        write(Param.DICTIONARY, weights.atoms());
    }

    void write(PredictorWeights predictor) {
        write(Param.FILTERS, predictor.filters());
        write(Param.BIAS, predictor.bias());
        write(Param.GAIN, predictor.gain());
    }

    private Matrix read(Param param) {
        return kernels.read(flat, param.start(spec), param.rows(spec), param.columns(spec));
    }

    private void write(Param param, Matrix values) {
        values.writeTo(flat, param.start(spec));
    }

    private double scalar(Param param) {
        return flat.getDouble(param.start(spec));
    }
}
