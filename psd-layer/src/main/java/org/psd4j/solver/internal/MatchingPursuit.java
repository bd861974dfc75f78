package org.psd4j.solver.internal;

import java.util.stream.IntStream;

/** Orthogonal matching pursuit: add the atom most aligned with the residual, then refit all by least squares. */
public record MatchingPursuit(int atoms) implements GramProblem.Method {

    @Override
    public boolean solve(GramProblem problem, double[] code) {
        Gram gram = problem.gram();
        double[] inverseLengths = problem.inverseLengths().get();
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
                                    .mapToObj(position -> active.gather(gram.row(active.atom(position))))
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
