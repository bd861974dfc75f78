package org.psd4j.internal.training;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.solver.internal.FeatureSign;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** The paper's term λ‖z‖₁. */
public record L1Penalty(LambdaControl control, Stopping stopping, boolean nonNegative) implements Sparsity {
    @Override
    public InnerLoop.Result minimize(LinearMap map, Matrix targets, Codes prediction, double lambda, double alpha) {
        return new InnerLoop(map, new Penalty.L1(lambda, nonNegative), alpha, stopping)
                .solve(map.correlate(targets), prediction.dense());
    }

    @Override
    public InnerLoop.Result minimizeAlone(LinearMap map, Matrix targets, double lambda) {
        if (map.suitsFeatureSign()) {
            return map.gramAlgorithm().solve(FeatureSign::solve, targets, lambda, nonNegative, stopping);
        }
        Matrix correlations = map.correlate(targets);
        return new InnerLoop(map, new Penalty.L1(lambda, nonNegative), 0, stopping)
                .solve(correlations, correlations.scaled(0));
    }

    @Override
    public Sparsity stoppingAt(Stopping other) {
        return new L1Penalty(control, other, nonNegative);
    }

    @Override
    public String toString() {
        return control.toString();
    }
}
