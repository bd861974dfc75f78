package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.training.Weights;
import org.psd4j.spi.Whitening;

/**
 * The map u = Z(y − μ) into the space where a whitening layer learns. The layer stores its weights with the map folded
 * in, so its forward pass is that of any other layer.
 *
 * @param mean μ, one row
 * @param whitening Z, which is symmetric
 * @param colouring the inverse of Z
 */
record Whitener(Matrix mean, Matrix whitening, Matrix colouring) {
    static Whitener identity(Kernels kernels, int width) {
        Matrix identity =
                kernels.matrix(Vectors.generate(width * width, at -> at % (width + 1) == 0 ? 1 : 0), width, width);
        return new Whitener(kernels.filled(1, width, 0), identity, identity);
    }

    /** Z leaves a direction of average variance about as it is, so codes and λ stay in the units of the input. */
    static Whitener of(Kernels kernels, Whitening estimate, double floor) {
        Whitening.Roots roots = estimate.roots(floor);
        double deviation = Math.sqrt(estimate.meanVariance());
        return new Whitener(
                kernels.row(estimate.mean()),
                kernels.arrays().samples(roots.inverse().mul(deviation)),
                kernels.arrays().samples(roots.root().div(deviation)));
    }

    Matrix whiten(Matrix samples) {
        return samples.plusRow(mean.scaled(-1)).times(whitening);
    }

    /** Returns the weights that do to the input what these do to its whitened form. */
    Weights fold(Weights learnt) {
        Matrix filters = learnt.parts().get(Weights.FILTERS).times(whitening);
        return replace(learnt, filters, mean.timesTransposed(filters).scaled(-1), colouring);
    }

    /** The inverse of {@link #fold}. */
    Weights unfold(Weights stored) {
        Matrix filters = stored.parts().get(Weights.FILTERS);
        return replace(stored, filters.times(colouring), mean.timesTransposed(filters), whitening);
    }

    /** Returns the gradient for the stored weights, given that for the unfolded ones. */
    Weights foldGradient(Weights gradient) {
        Matrix onBias = gradient.parts().get(Weights.BIAS);
        Matrix onFilters = gradient.parts().get(Weights.FILTERS).times(colouring);
        return replace(gradient, onFilters.plus(mean.weightedSums(onBias)), onBias.scaled(0), whitening);
    }

    private static Weights replace(Weights weights, Matrix filters, Matrix biasShift, Matrix atomMap) {
        List<Matrix> parts = new ArrayList<>(weights.parts());
        parts.set(Weights.FILTERS, filters);
        parts.set(Weights.BIAS, parts.get(Weights.BIAS).plus(biasShift));
        parts.set(Weights.ATOMS, weights.atoms().times(atomMap));
        return new Weights(parts);
    }
}
