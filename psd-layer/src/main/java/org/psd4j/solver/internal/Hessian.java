package org.psd4j.solver.internal;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * BᵀB, the curvature of the reconstruction term.
 *
 * @param gram BᵀB written out, where that is the cheaper way to apply it
 * @param bound at least its largest eigenvalue
 */
public record Hessian(LinearMap map, @Nullable Matrix gram, double bound) {
    private static final int POWER_ITERATIONS = 12;

    /** Power iteration comes from below. Descent still converges with a step a third too long. */
    private static final double MARGIN = 1.15;

    /** Finds the bound by power iteration. */
    public static Hessian of(LinearMap map, @Nullable Matrix gram) {
        Hessian hessian = new Hessian(map, gram, 1);
        int units = map.atoms().rows();
        int rows = Math.max(4, map.codeRows());
        rows -= rows % map.codeRows();
        SplittableRandom random = new SplittableRandom(0);
        double[] start = Vectors.generate(rows * units, i -> random.nextDouble() - 0.5);
        Matrix direction = map.atoms().kernels().matrix(start, rows, units);
        double length = Math.sqrt(direction.squaredNorm());
        for (int i = 0; i < POWER_ITERATIONS && length > 0; i++) {
            direction = hessian.times(direction.scaled(1 / length));
            length = Math.sqrt(direction.squaredNorm());
        }
        return length > 0 ? new Hessian(map, gram, MARGIN * length) : hessian;
    }

    /** BᵀBv for a descent's point, of which only the rows that are not finished matter. */
    Matrix times(Descent descent, boolean[] finished) {
        return gram == null ? times(descent.point()) : descent.pointTimes(gram, finished);
    }

    private Matrix times(Matrix codes) {
        return gram == null ? map.correlate(map.reconstruct(codes)) : codes.times(gram);
    }
}
