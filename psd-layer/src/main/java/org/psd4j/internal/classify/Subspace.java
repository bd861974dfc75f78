package org.psd4j.internal.classify;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * The strongest directions of centred rows X, by subspace iteration, which never forms their whole covariance.
 *
 * @param basis the directions, as orthonormal rows Q
 * @param covariance QXᵀXQᵀ/n, in row order
 */
public record Subspace(Matrix basis, double[] covariance) {
    /** Iterates from a fixed start, so that the result repeats. */
    public static Subspace of(Matrix centred, int directions, int iterations) {
        int count = Math.min(directions, centred.columns());
        SplittableRandom random = new SplittableRandom(0);
        Matrix basis = centred.kernels()
                .matrix(
                        Vectors.generate(count * centred.columns(), any -> random.nextDouble() - 0.5),
                        count,
                        centred.columns());
        for (int iteration = 0; iteration < iterations; iteration++) {
            basis = orthonormal(centred.weightedSums(centred.times(basis.transposed())));
        }
        Matrix projected = centred.times(basis.transposed());
        return new Subspace(
                basis,
                projected.weightedSums(projected).scaled(1.0 / centred.rows()).toDoubles());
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
