package org.psd4j.solver.internal;

import java.util.function.Supplier;

/**
 * One signal's problem in terms of the Gram matrix G = BᵀB and the correlations c = Bᵀy: minimise ½zᵀGz − cᵀz + γ‖z‖₁,
 * where the threshold γ is λ/2.
 *
 * @param inverseLengths one over each atom's length, or 0 for an atom of zeros
 * @param slack by how much a correlation may miss its optimality condition
 */
public record GramProblem(
        Gram gram,
        double[] correlations,
        Supplier<double[]> inverseLengths,
        double threshold,
        boolean nonNegative,
        double slack,
        int maxIterations) {

    /** A method that solves one such problem. */
    public interface Method {
        /** Fills {@code code}, which starts as zeros, and returns false if it stopped at the iteration cap. */
        boolean solve(GramProblem problem, double[] code);
    }

    /** How much an unused atom with this correlation has to offer. */
    public double strength(double correlation) {
        return nonNegative ? correlation : Math.abs(correlation);
    }
}
