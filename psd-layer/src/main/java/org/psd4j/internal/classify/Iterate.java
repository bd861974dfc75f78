package org.psd4j.internal.classify;

import org.psd4j.internal.kernel.Vectors;

/**
 * The solver's current classifier, or a search direction, with its scores. Scores are linear in the parameters, so
 * carrying them along means that a line search needs no matrix product. All arrays have a column for each class.
 *
 * @param coefficients W in the primal; in the dual A, where W = XᵀA
 * @param gramProduct W in the primal and XXᵀA in the dual, so that its dot product with another iterate's coefficients
 *     is the inner product of their weights
 * @param scores XW plus the intercept
 */
record Iterate(double[] coefficients, double[] gramProduct, double[] intercept, double[] scores) {

    static Iterate origin(DesignMatrix design, ClassLabels labels) {
        double[] zeros = new double[design.columns() * labels.classes()];
        return new Iterate(zeros, zeros, new double[labels.classes()], new double[labels.samples() * labels.classes()]);
    }

    /** Returns this + factor · other. */
    Iterate plus(double factor, Iterate other) {
        return new Iterate(
                sum(coefficients, factor, other.coefficients),
                sum(gramProduct, factor, other.gramProduct),
                sum(intercept, factor, other.intercept),
                sum(scores, factor, other.scores));
    }

    /** Returns the inner product of the two weight matrices. */
    double dot(Iterate other) {
        return Vectors.dot(coefficients, other.gramProduct);
    }

    static double[] sum(double[] a, double factor, double[] b) {
        double[] sum = a.clone();
        Vectors.addScaled(sum, factor, b);
        return sum;
    }
}
