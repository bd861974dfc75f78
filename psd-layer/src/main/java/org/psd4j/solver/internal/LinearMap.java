package org.psd4j.solver.internal;

import java.util.SplittableRandom;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;

/** What a dictionary B does to codes. Samples have a row each; their codes have {@link #codeRows} rows each. */
public interface LinearMap {

    /** B's columns, one a row. */
    Matrix atoms();

    int codeRows();

    /** The part of the samples that each row of codes describes. */
    Rows inputs(Matrix samples);

    /** Bz. */
    Matrix reconstruct(Matrix codes);

    /** Bᵀy. */
    Matrix correlate(Matrix samples);

    /** BᵀBz. */
    default Matrix normal(Matrix codes) {
        return correlate(reconstruct(codes));
    }

    /** BᵀBv for a descent's point, of which only the rows that are not finished matter. */
    default Matrix normal(Descent descent, boolean[] finished) {
        return normal(descent.point());
    }

    /** A bound on the largest eigenvalue of BᵀB, by power iteration. */
    default double curvatureBound() {
        int iterations = 12;
        // Power iteration comes from below. Descent still converges with a step a third too long.
        double margin = 1.15;
        int rows = Math.max(4, codeRows());
        rows -= rows % codeRows();
        SplittableRandom random = new SplittableRandom(0);
        double[] start = Vectors.generate(rows * atoms().rows(), i -> random.nextDouble() - 0.5);
        Matrix direction = atoms().kernels().matrix(start, rows, atoms().rows());
        double length = Math.sqrt(direction.squaredNorm());
        for (int i = 0; i < iterations && length > 0; i++) {
            direction = normal(direction.scaled(1 / length));
            length = Math.sqrt(direction.squaredNorm());
        }
        return length > 0 ? margin * length : 1;
    }
}
