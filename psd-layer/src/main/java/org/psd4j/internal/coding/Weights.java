package org.psd4j.internal.coding;

import java.util.List;
import org.psd4j.internal.kernel.Matrix;

/**
 * All that pretraining learns by descent, or a gradient for it.
 *
 * @param atoms Bᵀ, units × inputs
 */
public record Weights(PredictorWeights predictor, Matrix atoms) {

    /** The inverse of {@link #parts}. */
    public static Weights of(List<Matrix> parts) {
        return new Weights(new PredictorWeights(parts.get(0), parts.get(1), parts.get(2)), parts.get(3));
    }

    /** Filters, bias, gain and atoms. */
    public List<Matrix> parts() {
        return List.of(predictor.filters(), predictor.bias(), predictor.gain(), atoms);
    }

    public Weights scaled(double factor) {
        return of(parts().stream().map(part -> part.scaled(factor)).toList());
    }

    Weights rescaled(double factor) {
        return new Weights(predictor.rescaled(factor), atoms);
    }
}
