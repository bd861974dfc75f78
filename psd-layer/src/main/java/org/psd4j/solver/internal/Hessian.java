package org.psd4j.solver.internal;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * BᵀB, the curvature of the reconstruction term.
 *
 * @param gram BᵀB written out, where that is the cheaper way to apply it
 * @param bound at least its largest eigenvalue
 * @param direction an estimate of that eigenvalue's vector, for the next step of training to start from
 */
public record Hessian(LinearMap map, @Nullable Matrix gram, double bound, double[] direction) {
    private static final int COLD_ITERATIONS = 12;
    private static final int WARM_ITERATIONS = 2;

    /** Power iteration comes from below. Descent still converges with a step a third too long. */
    private static final double MARGIN = 1.15;

    /** Finds the bound by power iteration, from an earlier dictionary's direction or, if that is empty, from noise. */
    public static Hessian of(LinearMap map, @Nullable Matrix gram, double[] earlier) {
        Hessian unbounded = new Hessian(map, gram, 1, new double[0]);
        int units = map.atoms().rows();
        int rows = Math.max(4, map.codeRows());
        rows -= rows % map.codeRows();
        boolean warm = earlier.length > 0;
        SplittableRandom random = new SplittableRandom(0);
        // A little noise lets a warm start find a direction that has newly become the strongest.
        double noise = warm ? 0.1 / Math.sqrt(earlier.length) : 1;
        double[] start =
                Vectors.generate(rows * units, i -> (warm ? earlier[i] : 0) + noise * (random.nextDouble() - 0.5));
        Matrix direction = map.atoms().kernels().matrix(start, rows, units);
        double length = Math.sqrt(direction.squaredNorm());
        for (int i = 0; i < (warm ? WARM_ITERATIONS : COLD_ITERATIONS) && length > 0; i++) {
            direction = unbounded.times(direction.scaled(1 / length));
            length = Math.sqrt(direction.squaredNorm());
        }
        return length > 0
                ? new Hessian(
                        map, gram, MARGIN * length, direction.scaled(1 / length).toDoubles())
                : unbounded;
    }

    /** BᵀBv for a descent's point, of which only the rows that are not finished matter. */
    Matrix times(Descent descent, boolean[] finished) {
        return gram == null ? times(descent.point()) : descent.pointTimes(gram, finished);
    }

    Matrix times(Codes codes) {
        return gram == null ? map.correlate(map.reconstruct(codes)) : codes.times(gram);
    }
}
