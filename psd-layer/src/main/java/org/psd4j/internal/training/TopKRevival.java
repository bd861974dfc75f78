package org.psd4j.internal.training;

import java.util.List;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Matrix;

/** Starts dead units again where units compete for a fixed number of places. */
final class TopKRevival implements Revival {

    /** Each costs a forward pass and a least-squares fit. */
    private static final int REFITTED_CANDIDATES = 32;

    /** A new top-k unit needs a lead over an average one to win any samples. With more, rounds overshoot. */
    private static final double TOP_K_STRENGTH = 1.15;

    /** A unit row with less than this of its square outside the span of others is one of their mixtures. */
    private static final double LEAST_NOVELTY = 1e-4;

    /**
     * What the chosen atoms could not explain with any values. A top-k predictor's own residual also holds its
     * overshoot, and new atoms along that would overshoot more, until training diverged.
     */
    @Override
    public Matrix unexplained(Objective objective, Parameters trained, Matrix targets, Supplier<Matrix> residual) {
        Objective refit = objective.with(CodeStep.of(0, objective.codeStep().sparsity()));
        Matrix few = targets.rowRange(0, Math.min(REFITTED_CANDIDATES, targets.rows()));
        return refit.fit(trained.weights(), 0, few, trained.scale()).residual();
    }

    /** A unit with the strength that training starts from would outbid all the others, so it gets a typical one. */
    @Override
    public Weights units(Objective objective, Parameters trained, Matrix atoms) {
        return trained.weights().typical(orthogonal(atoms), TOP_K_STRENGTH);
    }

    /** Takes out of each unit row its parts along those before it, since like atoms in one round overshoot together. */
    private static Matrix orthogonal(Matrix atoms) {
        Matrix done = atoms.rowRange(0, 1);
        for (int row = 1; row < atoms.rows(); row++) {
            Matrix atom = atoms.rowRange(row, row + 1);
            Matrix novel = atom.minus(atom.timesTransposed(done).times(done));
            if (novel.squaredNorm() > LEAST_NOVELTY) {
                done = atoms.kernels().stack(List.of(done, novel.unitRows()));
            }
        }
        return done;
    }
}
