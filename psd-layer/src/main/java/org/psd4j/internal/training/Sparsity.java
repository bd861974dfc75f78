package org.psd4j.internal.training;

import java.util.OptionalInt;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** The rule that keeps the codes sparse: a penalty, or a fixed number of active units. */
public interface Sparsity {
    /** Minimises equation 4 over the codes for a finite α, starting from their prediction. */
    InnerLoop.Result minimize(LinearMap map, Matrix targets, Codes prediction, double lambda, double alpha);

    /** Minimises the loss with no predictor at all. */
    InnerLoop.Result minimizeAlone(LinearMap map, Matrix targets, double lambda);

    /** The penalty, at some λ. */
    Penalty penalty();

    /** How many units every code has, if that is fixed. */
    default OptionalInt fixedCount() {
        return OptionalInt.empty();
    }

    /** Returns the same, with another rule for when to stop iterating. */
    Sparsity stoppingAt(Stopping stopping);

    LambdaControl control();

    default Revival revival() {
        return new Revival() {};
    }
}
