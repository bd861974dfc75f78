package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.training.Parameters;
import org.psd4j.internal.training.Weights;

/** Moves matrices in and out of a flat array of a layer's parameters, or of their gradients. */
public final class FlatParameters {
    private final LayerSpec spec;
    private final INDArray flat;
    private final Kernels kernels;
    private final Map<String, Param> params;

    FlatParameters(LayerSpec spec, INDArray flat) {
        this.spec = spec;
        this.flat = flat;
        this.kernels = Kernels.forType(flat.dataType());
        this.params = Param.of(spec);
    }

    SampleSpace space() {
        return new SampleSpace(
                spec,
                spec.normalizesPatches() ? spec.patchNormalization(scalar(Param.PATCH_FLOOR)) : null,
                spec.whitens()
                        ? new Whitener(read(Param.INPUT_MEAN), read(Param.WHITENING), read(Param.COLOURING))
                        : null);
    }

    /** Reads the parameters as they are in the layer's {@link #space}. */
    Parameters read(SampleSpace space) {
        Weights weights = space.convert(new Weights(read(Param::isLearnt)), Whitener::unfold);
        return new Parameters(weights, lambda(), scalar(Param.SCALE));
    }

    /** The forward pass with the stored parameters. */
    public FilterBank bank() {
        return spec.bank(read(Param::isPredictor), () -> read(Param.DICTIONARY));
    }

    /** The stored dictionary, for coding whole batches. */
    public CodeMaps codeMaps() {
        return new CodeMaps(spec, space(), read(Param.DICTIONARY));
    }

    /** The λ in force. */
    public double lambda() {
        return spec.objective().lambdaControl().inForce(scalar(Param.LAMBDA));
    }

    /** Whether the layer has been pretrained on anything but blank samples. */
    boolean calibrated() {
        return scalar(Param.SCALE) > 0;
    }

    /** Whether the predictor has moved since it was pretrained. */
    public boolean fineTuned() {
        return calibrated()
                && !Arrays.equals(
                        read(Param.GAIN).toDoubles(),
                        read(Param.PRETRAINED_GAIN).toDoubles());
    }

    void write(SampleSpace space) {
        write(Param::isEstimated, space.parameters(kernels));
    }

    /** The inverse of {@link #read(SampleSpace)}. */
    void write(Parameters parameters, SampleSpace space) {
        write(
                Param::isLearnt,
                space.convert(parameters.weights(), Whitener::fold).parts());
        write(
                Param.PRETRAINED_GAIN::equals,
                List.of(parameters.weights().parts().get(Weights.GAIN)));
        flat.putScalar(param(Param.LAMBDA).start(), parameters.lambda());
        flat.putScalar(param(Param.SCALE).start(), parameters.scale());
    }

    /** Reads the parameters whose keys pass a test, in order. */
    List<Matrix> read(Predicate<String> keys) {
        return params.keySet().stream().filter(keys).map(this::read).toList();
    }

    Matrix read(String key) {
        Param param = param(key);
        return kernels.arrays().read(flat, param.start(), param.rows(), param.columns());
    }

    /** Writes the parameters whose keys pass a test, in order. */
    void write(Predicate<String> keys, List<Matrix> values) {
        Iterator<Matrix> next = values.iterator();
        params.keySet().stream()
                .filter(keys)
                .forEach(key -> next.next().writeTo(flat, param(key).start()));
    }

    /** Whether a parameter is known to have these values. */
    boolean holds(String key, Matrix values) {
        return kernels.arrays().holds(values, flat, param(key).start());
    }

    INDArray view(String key) {
        return param(key).within(flat);
    }

    private double scalar(String key) {
        return flat.getDouble(param(key).start());
    }

    private Param param(String key) {
        return Objects.requireNonNull(params.get(key));
    }
}
