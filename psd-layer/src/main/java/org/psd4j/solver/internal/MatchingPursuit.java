package org.psd4j.solver.internal;

import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Vectors;

/** Orthogonal matching pursuit: add the atom most aligned with the residual, then refit all by least squares. */
public record MatchingPursuit(int atoms) implements GramProblem.Method {

    @Override
    public boolean solve(GramProblem problem, double[] code) {
        double[][] gram = problem.gram();
        ActiveSet active = new ActiveSet(gram);
        while (active.size() < atoms) {
            double[] residual = problem.residualCorrelations(code);
            double floor = problem.threshold() + problem.slack();
            // Dividing by an atom's length keeps long atoms from winning for their length alone.
            double[] alignment = Vectors.generate(
                    code.length,
                    atom -> problem.strength(residual[atom]) > floor
                            ? residual[atom] / Math.sqrt(gram[atom][atom])
                            : 0);
            int entering = active.strongestOutside(problem, alignment, 0);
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
