package org.psd4j.zoo.internal.onnx;

import java.util.function.UnaryOperator;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Exports {@code normalizePatches}, by dividing each response by the deviation of its patch. The variances are sums of
 * squared differences, since ONNX Runtime convolves only floats, in which E[x²] − E[x]² would lose a faint patch.
 */
final class PatchScale {
    private PatchScale() {}

    /** All channels share a mean, so the variance is that between a patch's pixels plus that within them. */
    static UnaryOperator<Value> ofImages(Predictor predictor, Value images, Window window) {
        Value brightness = images.mean(1);
        Value within = window.sums(images.minus(brightness).squared().mean(1), 1);
        return dividing(predictor, variance(brightness, window, 1).plus(within.times(1.0 / window.taps())));
    }

    static UnaryOperator<Value> ofSignals(Predictor predictor, Value signals, Window window) {
        return dividing(
                predictor,
                variance(signals, window, predictor.weights().settings().getNIn()));
    }

    /** Each patch's mean square, once each of its channels has lost its own mean. */
    private static Value variance(Value maps, Window window, long channels) {
        return window.eachChannel(maps, Nd4j.eye(window.taps()).subi(1.0 / window.taps()), channels)
                .squared()
                .mean(1);
    }

    private static UnaryOperator<Value> dividing(Predictor predictor, Value variance) {
        double floor = predictor.weights().patchFloor().getDouble(0);
        Value divisor = variance.plus(floor * floor).op("Sqrt");
        Value factor = divisor.op("Reciprocal").where(divisor.above(divisor.constant(0)), divisor.constant(0));
        return maps -> maps.times(factor);
    }
}
