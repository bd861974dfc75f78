package org.psd4j.solver;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** Pretraining's inner loop with α = 0, started from empty codes. */
record Fista(LinearMap map, Stopping stopping) implements Algorithm {
    static Fista of(Matrix atoms, Stopping stopping) {
        LinearMap map = new LinearMap(atoms);
        return new Fista(map.with(map.hessian().sharpened()), stopping);
    }

    @Override
    public InnerLoop.Result solve(Matrix signals, double lambda, boolean nonNegative) {
        Matrix correlations = map.correlate(signals);
        return new InnerLoop(map, new Penalty.L1(lambda, nonNegative), 0, stopping)
                .solve(correlations, correlations.scaled(0));
    }
}
