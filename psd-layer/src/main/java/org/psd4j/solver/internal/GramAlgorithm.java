package org.psd4j.solver.internal;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Workers;

/** Runs a one-signal method over a batch, in double precision, with one Gram matrix for all signals and threads. */
public final class GramAlgorithm {
    private final double[][] dictionary;
    private final double[][] gram;

    public GramAlgorithm(Matrix atoms) {
        int units = atoms.rows();
        double[] byInput = atoms.transposed().toDoubles();
        dictionary = new double[atoms.columns()][];
        Arrays.setAll(dictionary, input -> Arrays.copyOfRange(byInput, input * units, (input + 1) * units));
        double[] byAtom = atoms.toDoubles();
        gram = new double[units][];
        Workers.forEachChunk(units, 1, (atom, unused) -> gram[atom] = correlate(byAtom, atom));
    }

    public InnerLoop.Result solve(
            GramProblem.Method method, Matrix signals, double lambda, boolean nonNegative, Stopping stopping) {
        double[] values = signals.toDoubles();
        int units = gram.length;
        double[] codes = new double[signals.rows() * units];
        AtomicInteger unconverged = new AtomicInteger();
        Workers.forEachChunk(signals.rows(), 1, (row, unused) -> {
            double[] correlations = correlate(values, row);
            double slack = stopping.tolerance() * Vectors.largestMagnitude(correlations);
            double[] code = new double[units];
            if (!method.solve(
                    new GramProblem(gram, correlations, lambda / 2, nonNegative, slack, stopping.maxIterations()),
                    code)) {
                unconverged.incrementAndGet();
            }
            System.arraycopy(code, 0, codes, row * units, units);
        });
        return new InnerLoop.Result(signals.kernels().matrix(codes, signals.rows(), units), unconverged.get());
    }

    private double[] correlate(double[] signals, int row) {
        double[] correlations = new double[dictionary[0].length];
        Vectors.addScaled(
                correlations,
                Arrays.copyOfRange(signals, row * dictionary.length, (row + 1) * dictionary.length),
                dictionary,
                dictionary.length);
        return correlations;
    }
}
