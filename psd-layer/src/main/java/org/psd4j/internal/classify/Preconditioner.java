package org.psd4j.internal.classify;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.Cholesky;

/**
 * An approximate inverse of curvature · XᵀX/n + regularisation: exact on the features' strongest directions, which are
 * what slows descent down, and a constant on the rest.
 *
 * @param basis those directions, as orthonormal rows Q
 * @param covariance QXᵀXQᵀ/n, in row order
 */
record Preconditioner(Matrix basis, double[] covariance) {
    private static final int DIRECTIONS = 256;
    private static final int POWER_ITERATIONS = 2;

    /** Finds the directions by subspace iteration, from a fixed start. */
    static Preconditioner of(Matrix centred) {
        Kernels kernels = centred.kernels();
        int count = Math.min(DIRECTIONS, centred.columns());
        SplittableRandom random = new SplittableRandom(0);
        Matrix basis = kernels.matrix(
                Vectors.generate(count * centred.columns(), any -> random.nextDouble() - 0.5),
                count,
                centred.columns());
        for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
            basis = orthonormal(centred.weightedSums(centred.times(basis.transposed())));
        }
        Matrix projected = centred.times(basis.transposed());
        return new Preconditioner(
                basis,
                projected.weightedSums(projected).scaled(1.0 / centred.rows()).toDoubles());
    }

    /** Returns the approximate inverse, as a function of matrices of features × classes. */
    UnaryOperator<Matrix> inverse(double curvature, double regularization) {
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
        return gradient -> {
            Matrix along = basis.times(gradient).transposed();
            double[] solved = along.toDoubles();
            for (int start = 0; start < solved.length; start += count) {
                double[] column = Arrays.copyOfRange(solved, start, start + count);
                factor.solve(column);
                System.arraycopy(column, 0, solved, start, count);
            }
            Matrix correction =
                    basis.kernels().matrix(solved, along.rows(), count).plus(-rest, along);
            return correction.times(basis).transposed().plus(rest, gradient);
        };
    }

    /** Gram–Schmidt in doubles. A row that adds no direction, only rounding, becomes zero. */
    private static Matrix orthonormal(Matrix matrix) {
        int width = matrix.columns();
        double[] values = matrix.toDoubles();
        List<double[]> done = new ArrayList<>();
        for (int start = 0; start < values.length; start += width) {
            double[] row = Arrays.copyOfRange(values, start, start + width);
            double before = Vectors.dot(row, row);
            done.forEach(earlier -> Vectors.addScaled(row, -Vectors.dot(row, earlier), earlier));
            double after = Vectors.dot(row, row);
            double factor = after > 1e-12 * before ? 1 / Math.sqrt(after) : 0;
            done.add(Vectors.map(row, value -> factor * value));
            System.arraycopy(done.get(done.size() - 1), 0, values, start, width);
        }
        return matrix.kernels().matrix(values, matrix.rows(), width);
    }
}
