package org.psd4j.internal.training;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Variable;

/** Moves weights along a gradient. It sees both as they would be for inputs of unit scale. */
public interface Optimizer {
    /**
     * Where a step stands.
     *
     * @param number how many steps came before
     * @param gradientFactor turns the gradient's sums into means
     * @param units for each part, the amount that counts as 1
     * @param learnsDictionary whether the atoms move, and are then scaled to unit length
     */
    record Step(int number, StepControl control, double gradientFactor, double[] units, boolean learnsDictionary) {}

    /**
     * Takes a step on each of the {@link Weights#parts}.
     *
     * @throws ArithmeticException if the step diverges, before anything has changed
     */
    void step(List<Variable> weights, BatchFit fit, Step step);

    /** Returns the state in the layout of DL4J's updaters, as a vector of at least one value. */
    INDArray state();

    void restore(INDArray state);
}
