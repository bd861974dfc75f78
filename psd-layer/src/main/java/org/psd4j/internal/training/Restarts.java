package org.psd4j.internal.training;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Variable;

/** Gives units that are no longer used a new start, on what the dictionary explains worst. */
final class Restarts {
    /** No unit counts as dead before this many code vectors have passed without it. */
    private static final int LEAST_CODES = 2560;

    /** Nor before as many have passed as would have used an average unit this often. */
    private static final int MISSED_TURNS = 40;

    /** Nor before this many samples have passed. A crop has many code vectors, but few kinds of edge. */
    private static final int LEAST_SAMPLES = 400;

    private static final int CANDIDATES = 256;

    /** Each costs a forward pass and a least-squares fit. */
    private static final int REFITTED_CANDIDATES = 32;

    /** A new top-k unit needs a lead over an average one to win any samples. With more, rounds overshoot. */
    private static final double TOP_K_STRENGTH = 1.15;

    /** A unit row with less than this of its square outside the span of others is one of their mixtures. */
    private static final double LEAST_NOVELTY = 1e-4;

    private Restarts() {}

    /** Updates how long each unit has gone unused. */
    static void observe(Statistics batch, long[] samplesSinceActive) {
        Arrays.setAll(
                samplesSinceActive,
                unit -> batch.wasActive(unit) ? 0 : samplesSinceActive[unit] + batch.informativeRows());
    }

    /**
     * Restarts dead units, as far as these targets, which the step left with this residual, have candidates for them.
     */
    static void apply(
            TrainingState state,
            Objective objective,
            Statistics statistics,
            Matrix targets,
            Supplier<Matrix> residual) {
        long[] samplesSinceActive = state.counts().samplesSinceActive();
        int units = samplesSinceActive.length;
        double least =
                Math.max(LEAST_CODES, LEAST_SAMPLES * (double) statistics.codeRows() / (double) statistics.samples());
        double patience = Math.max(least, MISSED_TURNS / Math.max(statistics.density(), 1.0 / units));
        int[] dead = IntStream.range(0, units)
                .filter(unit -> samplesSinceActive[unit] >= patience)
                .toArray();
        if (dead.length == 0) {
            return;
        }
        Parameters trained = state.parameters();
        boolean topK = objective.codeStep().sparsity().fixedCount().isPresent();
        Matrix unexplained = topK ? refitResidual(objective, trained, targets) : residual.get();
        Matrix candidates =
                candidates(objective.geometry().map(trained.weights().atoms()).inputs(unexplained));
        int[] worst = worstRows(candidates, dead.length);
        if (worst.length == 0) {
            return;
        }
        Matrix atoms = candidates.select(worst).unitRows();
        atoms = topK ? orthogonal(atoms) : atoms;
        int[] restarted = Arrays.copyOf(dead, atoms.rows());
        Arrays.stream(restarted).forEach(unit -> samplesSinceActive[unit] = 0);
        statistics.countRestarts(restarted.length);
        state.setDirection(new double[0]); // new atoms may make another direction the strongest
        // Units compete for places in top-k, where one with the first step's strength would outbid all the others.
        Weights fresh = topK
                ? trained.weights().typical(atoms, TOP_K_STRENGTH)
                : Weights.initial(objective.predictor(), atoms, units, 0, 1).rescaled(trained.scale());
        for (int part = 0; part < fresh.parts().size(); part++) {
            Variable variable = state.weights().get(part);
            if (part == Weights.FILTERS || part == Weights.ATOMS) {
                variable.setRows(restarted, fresh.parts().get(part));
            } else {
                Variable byUnit = variable.value().transposed().variable();
                byUnit.setRows(restarted, fresh.parts().get(part).transposed());
                variable.set(byUnit.value().transposed());
            }
        }
    }

    /**
     * What the chosen atoms could not explain with any values. A top-k predictor's own residual also holds its
     * overshoot, and new atoms along that would overshoot more, until training diverged.
     */
    private static Matrix refitResidual(Objective objective, Parameters trained, Matrix targets) {
        Objective refit = new Objective(
                objective.predictor(),
                objective.geometry(),
                CodeStep.of(0, objective.codeStep().sparsity()));
        Matrix few = targets.rowRange(0, Math.min(REFITTED_CANDIDATES, targets.rows()));
        return refit.fit(trained.weights(), 0, few, trained.scale()).residual();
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

    private static Matrix candidates(Rows residual) {
        int count = Math.min(CANDIDATES, residual.rows());
        return residual.select(IntStream.range(0, count)
                .map(i -> (int) ((long) i * residual.rows() / count))
                .toArray());
    }

    /** The longest rows, from the worst quarter only. */
    private static int[] worstRows(Matrix candidates, int wanted) {
        double[] errors = candidates.rowDots(candidates);
        return IntStream.range(0, errors.length)
                .filter(row -> errors[row] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(row -> -errors[row]))
                .limit(Math.min(wanted, (errors.length + 3) / 4))
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
