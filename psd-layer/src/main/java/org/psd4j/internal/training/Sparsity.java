package org.psd4j.internal.training;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** What keeps the codes sparse. */
public interface Sparsity {
    /** Minimises equation 4 over the codes for a finite α, starting from their prediction. */
    InnerLoop.Result minimize(LinearMap map, Matrix targets, Codes prediction, double lambda, double alpha);

    /** Returns the same, with another rule for when to stop iterating. */
    Sparsity stoppingAt(Stopping stopping);

    LambdaControl control();
}
