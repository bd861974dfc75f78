package org.psd4j.solver.internal;

import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/** Orthogonal matching pursuit: add the atom most aligned with the residual, then refit all by least squares. */
public record MatchingPursuit(int atoms, double[] inverseLengths) implements GramProblem.Method {
    /** Takes the dictionary's atoms as rows, and how many a code may use. */
    public static MatchingPursuit of(Matrix dictionary, int atoms) {
        return new MatchingPursuit(
                atoms, Vectors.map(dictionary.rowDots(dictionary), square -> square > 0 ? 1 / Math.sqrt(square) : 0));
    }

    @Override
    public boolean solve(GramProblem problem, double[] code) {
        double[][] gram = problem.gram();
        ActiveSet active = new ActiveSet(gram);
        double[] residual = new double[code.length];
        while (active.size() < atoms) {
            active.residualCorrelations(problem.correlations(), code, residual);
            int entering = active.mostAlignedOutside(problem, residual, inverseLengths);
            if (entering >= 0 && active.size() == problem.maxIterations()) {
                return false;
            }
            if (entering < 0 || !active.add(entering)) {
                break;
            }
            double[] pull = active.gather(problem.correlations());
            double[] fit = problem.nonNegative()
                    ? SupportFit.solve(
                            IntStream.range(0, active.size())
                                    .mapToObj(position -> active.gather(gram[active.atom(position)]))
                                    .toArray(double[][]::new),
                            pull,
                            true)
                    : active.solve(pull);
            for (int position = 0; position < fit.length; position++) {
                code[active.atom(position)] = fit[position];
            }
        }
        return true;
    }
}
