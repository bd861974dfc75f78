package org.psd4j.solver;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.DenseMap;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** Pretraining's inner loop with α = 0, started from empty codes. */
final class Fista implements Algorithm {
    private final LinearMap map;
    private final double bound;
    private final Stopping stopping;

    Fista(Matrix atoms, Stopping stopping) {
        this.map = new DenseMap(atoms);
        this.bound = map.curvatureBound();
        this.stopping = stopping;
    }

    @Override
    public InnerLoop.Result solve(Matrix signals, double lambda) {
        Matrix correlations = map.correlate(signals);
        return new InnerLoop(map, bound, lambda, 0, stopping).solve(correlations, correlations.scaled(0));
    }
}
