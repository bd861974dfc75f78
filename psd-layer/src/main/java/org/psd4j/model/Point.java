package org.psd4j.model;

import org.psd4j.internal.kernel.Vectors;

/**
 * A classifier, or a direction between classifiers, with the linear images of it that the search needs. Carrying those
 * along means that a line search costs no matrix product. All arrays have a column for each class.
 *
 * @param coefficients W in the primal; in the dual A, where W = XᵀA
 * @param image the array whose dot product with other coefficients is that of the two W
 * @param scores XW plus the intercept
 */
record Point(double[] coefficients, double[] image, double[] intercept, double[] scores) {

    static Point origin(Space space, Targets targets) {
        double[] zeros = new double[space.size() * targets.classes()];
        return new Point(
                zeros, zeros, new double[targets.classes()], new double[targets.samples() * targets.classes()]);
    }

    /** Returns this + factor · other. */
    Point plus(double factor, Point other) {
        return new Point(
                sum(coefficients, factor, other.coefficients),
                sum(image, factor, other.image),
                sum(intercept, factor, other.intercept),
                sum(scores, factor, other.scores));
    }

    /** The inner product of the two weight matrices. */
    double dot(Point other) {
        return Vectors.dot(coefficients, other.image);
    }

    static double[] sum(double[] a, double factor, double[] b) {
        double[] sum = a.clone();
        Vectors.addScaled(sum, factor, b);
        return sum;
    }
}
