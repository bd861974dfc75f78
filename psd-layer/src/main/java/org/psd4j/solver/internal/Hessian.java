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
 * @param bound the inverse of a safe step: at least three quarters of the largest eigenvalue
 * @param direction an estimate of that eigenvalue's vector, for the next step of training to start from
 */
public record Hessian(LinearMap map, @Nullable Matrix gram, double bound, double[] direction) {
    private static final int COLD_ITERATIONS = 12;
    private static final int WARM_ITERATIONS = 2;
    private static final int CLOSE_ITERATIONS = 40;

    /** Power iteration comes from below. Descent still converges with a step a third too long. */
    private static final double MARGIN = 1.15;

    /** An estimate within a tenth allows steps a fifth longer (Liang, Luo and Schönlieb, 2022). */
    private static final double CLOSE_MARGIN = 1 / 1.2;

    /** Finds the bound by power iteration, from an earlier dictionary's direction or, if that is empty, from noise. */
    public static Hessian of(LinearMap map, double[] earlier) {
        Hessian unbounded = new Hessian(map, map.gram(), 1, new double[0]);
        int units = map.atoms().rows();
        int rows = Math.max(4, map.codeRows());
        rows -= rows % map.codeRows();
        boolean warm = earlier.length > 0;
        SplittableRandom random = new SplittableRandom(0);
        // A little noise lets a warm start find a direction that has newly become the strongest.
        double noise = warm ? 0.1 / Math.sqrt(earlier.length) : 1;
        double[] start =
                Vectors.generate(rows * units, i -> (warm ? earlier[i] : 0) + noise * (random.nextDouble() - 0.5));
        return unbounded.iterated(start, warm ? WARM_ITERATIONS : COLD_ITERATIONS, MARGIN);
    }

    /** Finds the eigenvalue closely and allows longer steps, which pays for a dictionary that is used many times. */
    public Hessian sharpened() {
        return direction.length == 0 ? this : iterated(direction, CLOSE_ITERATIONS, CLOSE_MARGIN);
    }

    private Hessian iterated(double[] start, int iterations, double margin) {
        int units = map.atoms().rows();
        Matrix vector = map.atoms().kernels().matrix(start, start.length / units, units);
        double length = Math.sqrt(vector.squaredNorm());
        for (int i = 0; i < iterations && length > 0; i++) {
            vector = times(vector.scaled(1 / length));
            length = Math.sqrt(vector.squaredNorm());
        }
        return length > 0
                ? new Hessian(
                        map, gram, margin * length, vector.scaled(1 / length).toDoubles())
                : this;
    }

    /** BᵀBv for a descent's point, of which only the rows that are not finished matter. */
    Matrix times(Descent descent, boolean[] finished) {
        return gram == null ? times(descent.point()) : descent.pointTimes(gram, finished);
    }

    Matrix times(Codes codes) {
        return gram == null ? map.correlate(map.reconstruct(codes)) : codes.times(gram);
    }
}
