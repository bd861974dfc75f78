package org.psd4j.internal.training;

import java.util.OptionalInt;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;
import org.psd4j.solver.internal.SupportFit;

/** In place of the ℓ₁ term: a code may use only the units that the predictor chose for it. */
public record FixedSupport(int active, boolean nonNegative) implements Sparsity {
    @Override
    public InnerLoop.Result minimize(LinearMap map, Matrix targets, Codes prediction, double lambda, double alpha) {
        return new InnerLoop.Result(
                new SupportFit(map.atoms(), nonNegative, map.known()).fit((SparseMatrix) prediction, targets, alpha),
                0);
    }

    /** No method finds the best support in reasonable time, so a greedy one stands in. */
    @Override
    public InnerLoop.Result minimizeAlone(LinearMap map, Matrix targets, double lambda) {
        return new InnerLoop.Result(map.pursue(targets, active, nonNegative), 0);
    }

    @Override
    public Penalty penalty() {
        return Penalty.l1(0, nonNegative);
    }

    @Override
    public Sparsity stoppingAt(Stopping stopping) {
        return this;
    }

    @Override
    public OptionalInt fixedCount() {
        return OptionalInt.of(active);
    }

    @Override
    public LambdaControl control() {
        return new LambdaControl.Fixed(0);
    }

    @Override
    public String toString() {
        return active + " active";
    }

    @Override
    public Revival revival() {
        return new TopKRevival();
    }
}
