package org.psd4j.internal.training;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** Sparsity from a term of the loss, such as the paper's λ‖z‖₁. The penalty's own λ is replaced by the one in force. */
public record Penalised(Penalty penalty, LambdaControl control, Stopping stopping) implements Sparsity {

    @Override
    public InnerLoop.Result minimize(LinearMap map, Matrix targets, Codes prediction, double lambda, double alpha) {
        return new InnerLoop(map, penalty.at(lambda), alpha, stopping)
                .solve(map.correlate(targets), prediction.dense());
    }

    @Override
    public InnerLoop.Result minimizeAlone(LinearMap map, Matrix targets, double lambda) {
        return map.exactCodes(targets, penalty.at(lambda), stopping);
    }

    @Override
    public Sparsity stoppingAt(Stopping other) {
        return new Penalised(penalty, control, other);
    }

    @Override
    public String toString() {
        return control.toString();
    }
}
