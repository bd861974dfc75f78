package org.psd4j.internal.classify;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.Cholesky;

/**
 * An approximate inverse of curvature · XᵀX/n + regularisation: exact on the features' strongest directions, which are
 * what slows descent down, and a constant on the rest.
 */
record Preconditioner(Subspace strongest) {
    private static final int DIRECTIONS = 256;
    private static final int POWER_ITERATIONS = 2;

    /** Measures the centred features. */
    static Preconditioner of(Matrix centred) {
        return new Preconditioner(Subspace.of(centred, DIRECTIONS, POWER_ITERATIONS));
    }

    /** Returns the approximate inverse, as a function of matrices of features × classes. */
    UnaryOperator<Matrix> inverse(double curvature, double regularization) {
        Matrix basis = strongest.basis();
        double[] covariance = strongest.covariance();
        int count = basis.rows();
        double[] variances = Vectors.generate(count, row -> covariance[row * count + row]);
        // The second term covers the rounding of sums in floats.
        double ridge = regularization + 1e-5 * curvature * Vectors.sum(variances);
        double rest = 1 / (ridge + curvature * Arrays.stream(variances).min().orElseThrow());
        Cholesky factor = new Cholesky();
        for (int row = 0; row < count; row++) {
            int start = row * count;
            double[] entries = Vectors.generate(row + 1, column -> curvature * covariance[start + column]);
            entries[row] += ridge;
            factor.append(entries);
        }
        // Written out, the inverse serves all classes in one product.
        double[] inverse = new double[count * count];
        for (int row = 0; row < count; row++) {
            double[] unit = new double[count];
            unit[row] = 1;
            factor.solve(unit);
            unit[row] -= rest;
            System.arraycopy(unit, 0, inverse, row * count, count);
        }
        Matrix correction = basis.transposed().times(basis.kernels().matrix(inverse, count, count));
        return gradient -> correction.times(basis.times(gradient)).plus(rest, gradient);
    }
}
