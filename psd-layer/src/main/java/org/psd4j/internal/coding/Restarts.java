package org.psd4j.internal.coding;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;

/** Gives units that have fallen silent a new start, on what the dictionary explains worst. */
final class Restarts {
    /** A unit is dead after this many code vectors without it, at the least... */
    private static final int PATIENCE = 2560;
    /** ...and after as many as would have used an average unit this often. */
    private static final int MISSED_TURNS = 40;

    /** ...and after this many samples, which matters for crops: one has many code vectors, but few kinds of edge. */
    private static final int LEAST_SAMPLES = 400;

    private static final int CANDIDATES = 256;

    private Restarts() {}

    /** Updates how long each unit has been silent. */
    static void observe(Statistics batch, long[] silence) {
        Arrays.setAll(silence, unit -> batch.wasActive(unit) ? 0 : silence[unit] + batch.informativeRows());
    }

    /** Returns the weights with dead units restarted, as far as this batch has residuals for them. */
    static Weights apply(
            Weights weights, double scale, Statistics statistics, Supplier<Rows> residual, long[] silence) {
        int units = silence.length;
        double least =
                Math.max(PATIENCE, LEAST_SAMPLES * (double) statistics.codeRows() / (double) statistics.samples());
        double patience = Math.max(least, MISSED_TURNS / Math.max(statistics.density(), 1.0 / units));
        int[] dead = IntStream.range(0, units)
                .filter(unit -> silence[unit] >= patience)
                .toArray();
        if (dead.length == 0) {
            return weights;
        }
        Matrix candidates = candidates(residual.get());
        int[] worst = worstRows(candidates, dead.length);
        int[] sources = new int[units];
        double[] restarted = new double[units];
        for (int i = 0; i < worst.length; i++) {
            sources[dead[i]] = worst[i];
            restarted[dead[i]] = 1;
            silence[dead[i]] = 0;
        }
        statistics.countRestarts(worst.length);
        double[] kept = Vectors.map(restarted, flag -> 1 - flag);
        Matrix fresh = candidates.select(sources).unitRows().scaleRows(restarted);
        Kernels kernels = fresh.kernels();
        PredictorWeights old = weights.predictor();
        PredictorWeights predictor = new PredictorWeights(
                old.filters().scaleRows(kept).plus(PredictorWeights.INITIAL_FILTER_LENGTH / scale, fresh),
                old.bias().timesRow(kernels.row(kept)),
                old.gain().timesRow(kernels.row(kept)).plus(scale, kernels.row(restarted)));
        return new Weights(predictor, weights.atoms().scaleRows(kept).plus(fresh));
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
