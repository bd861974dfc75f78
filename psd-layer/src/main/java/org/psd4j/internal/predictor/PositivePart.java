package org.psd4j.internal.predictor;

import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** A smooth predictor for non-negative codes: max(F(y), 0). */
public record PositivePart(Predictor signed) implements Predictor {
    @Override
    public double initialFilterLength(int inputs, int units) {
        return signed.initialFilterLength(inputs, units);
    }

    @Override
    public double defaultActiveShare() {
        return signed.defaultActiveShare() / 2;
    }

    @Override
    public Trace trace(FilterBank bank, Rows inputs) {
        Trace inner = signed.trace(bank, inputs);
        Matrix codes = inner.codes().dense().map(Elementwise.POSITIVE_PART);
        return new Trace(
                codes,
                gradient -> inner.backward(gradient.multiplied(codes.map(Elementwise.SIGN))),
                inner.saturation());
    }
}
