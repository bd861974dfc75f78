package org.psd4j.internal.coding;

import org.psd4j.internal.kernel.Matrix;

/**
 * The predictor's parameters, or a gradient for them.
 *
 * @param filters W, units × inputs
 * @param bias d, one row
 * @param gain g, one row
 */
public record PredictorWeights(Matrix filters, Matrix bias, Matrix gain) {

    /** A new unit's filter is this multiple of its atom, which starts the tanh in its linear range. */
    public static final double INITIAL_FILTER_LENGTH = 0.1;

    PredictorWeights plus(double factor, PredictorWeights other) {
        return new PredictorWeights(
                filters.plus(factor, other.filters), bias.plus(factor, other.bias), gain.plus(factor, other.gain));
    }

    /** The predictor that does the same to inputs and codes that are {@code factor} times as large. */
    public PredictorWeights rescaled(double factor) {
        return new PredictorWeights(filters.scaled(1 / factor), bias, gain.scaled(factor));
    }

    PredictorWeights detached() {
        return new PredictorWeights(filters.detached(), bias.detached(), gain.detached());
    }
}
