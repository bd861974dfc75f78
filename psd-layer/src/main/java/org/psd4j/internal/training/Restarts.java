package org.psd4j.internal.training;

import java.util.Arrays;
import java.util.Comparator;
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
        Revival revival = objective.codeStep().sparsity().revival();
        Matrix unexplained = revival.unexplained(objective, trained, targets, residual);
        Matrix candidates =
                candidates(objective.geometry().map(trained.weights().atoms()).inputs(unexplained));
        int[] worst = worstRows(candidates, dead.length);
        if (worst.length == 0) {
            return;
        }
        Weights fresh =
                revival.units(objective, trained, candidates.select(worst).unitRows());
        int[] restarted = Arrays.copyOf(dead, fresh.atoms().rows());
        Arrays.stream(restarted).forEach(unit -> samplesSinceActive[unit] = 0);
        statistics.countRestarts(restarted.length);
        state.setDirection(new double[0]); // new atoms may make another direction the strongest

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
