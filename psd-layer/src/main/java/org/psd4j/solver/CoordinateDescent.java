package org.psd4j.solver;

import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.GramProblem;

/** Minimises over one coefficient at a time, keeping the residual's correlations up to date through the Gram matrix. */
final class CoordinateDescent {
    private CoordinateDescent() {}

    static boolean solve(GramProblem problem, double[] code) {
        double[] residual = problem.correlations().clone();
        for (int sweep = 0; sweep < problem.maxIterations(); sweep++) {
            if (sweep(problem, code, residual)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether every coefficient was already within the slack of its optimum. */
    private static boolean sweep(GramProblem problem, double[] code, double[] residual) {
        double threshold = problem.threshold();
        boolean settled = true;
        for (int atom = 0; atom < code.length; atom++) {
            if (code[atom] == 0 && problem.strength(residual[atom]) <= threshold) {
                continue;
            }
            double[] overlaps = problem.gram().row(atom);
            double alone = residual[atom] + overlaps[atom] * code[atom];
            double best = problem.strength(alone) <= threshold
                    ? 0
                    : (alone - Math.copySign(threshold, alone)) / overlaps[atom];
            double change = best - code[atom];
            if (best == 0 || Math.abs(change) * overlaps[atom] > problem.slack()) {
                code[atom] = best;
                Vectors.addScaled(residual, -change, overlaps);
                settled = false;
            }
        }
        return settled;
    }
}
