package org.psd4j.internal.training;

import java.util.function.Supplier;
import org.psd4j.internal.kernel.Matrix;

/** How dead units start again under one kind of sparsity. The defaults suit units that do not compete. */
public interface Revival {

    /** Returns the residual that new atoms are drawn from. */
    default Matrix unexplained(Objective objective, Parameters trained, Matrix targets, Supplier<Matrix> residual) {
        return residual.get();
    }

    /** Returns new units for these candidate atoms, or for some of them. */
    default Weights units(Objective objective, Parameters trained, Matrix atoms) {
        return Weights.initial(
                        objective.predictor(), atoms, trained.weights().atoms().rows(), 0, 1)
                .rescaled(trained.scale());
    }
}
