package org.psd4j.solver;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.GramProblem;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.Stopping;
import org.psd4j.spi.Workers;

/** Runs a one-signal method over a batch, in double precision, with one Gram matrix for all signals and threads. */
final class GramAlgorithm implements Algorithm {
    private final double[][] dictionary;
    private final double[][] gram;
    private final Stopping stopping;
    private final GramProblem.Method method;

    private GramAlgorithm(Matrix atoms, Stopping stopping, GramProblem.Method method) {
        this.stopping = stopping;
        this.method = method;
        int units = atoms.rows();
        double[] byInput = atoms.transposed().toDoubles();
        dictionary = new double[atoms.columns()][];
        Arrays.setAll(dictionary, input -> Arrays.copyOfRange(byInput, input * units, (input + 1) * units));
        double[] byAtom = atoms.toDoubles();
        gram = new double[units][];
        Workers.forEachChunk(units, 1, (atom, unused) -> gram[atom] = correlate(byAtom, atom));
    }

    static BiFunction<Matrix, Stopping, Algorithm> of(GramProblem.Method method) {
        return (atoms, stopping) -> new GramAlgorithm(atoms, stopping, method);
    }

    @Override
    public InnerLoop.Result solve(Matrix signals, double lambda, boolean nonNegative) {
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
        for (int input = 0; input < dictionary.length; input++) {
            Vectors.addScaled(correlations, signals[row * dictionary.length + input], dictionary[input]);
        }
        return correlations;
    }
}
