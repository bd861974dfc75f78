package org.psd4j.model;

import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;

/**
 * The samples as a classifier's coefficients see them: rows of centred features X in the primal, and rows of the Gram
 * matrix XXᵀ in the dual.
 *
 * @param preconditioner absent in the dual
 * @param variance the mean squared length of a centred sample
 */
record Space(Matrix rows, @Nullable Preconditioner preconditioner, double variance) {

    private boolean dual() {
        return preconditioner == null;
    }

    /** The rows of coefficients. */
    int size() {
        return rows.columns();
    }

    /** The given samples, as a classifier fitted to the {@code training} samples sees them. */
    Space select(int[] samples, int[] training) {
        // The Gram matrix is symmetric, so its columns can be picked as rows.
        return new Space(
                dual() ? rows.select(training).transposed().select(samples) : rows.select(samples),
                preconditioner,
                variance);
    }

    Point point(double[] coefficients, double[] intercept) {
        double[] product = product(coefficients, intercept.length);
        return new Point(coefficients, dual() ? product : coefficients, intercept, withIntercept(product, intercept));
    }

    /** Returns the function from the loss's gradient at a point to the direction of steepest ascent, preconditioned. */
    BiFunction<double[], Point, Point> ascent(double curvature, double regularization) {
        UnaryOperator<Matrix> inverse =
                preconditioner == null ? UnaryOperator.identity() : preconditioner.inverse(curvature, regularization);
        // An intercept acts like one more feature, so it is given the scale of the others.
        double interceptScale = dual() ? Math.max(variance / 10, regularization) : 1 / curvature;
        return (gradient, at) -> {
            int classes = at.intercept().length;
            double[] coefficients;
            if (dual()) {
                coefficients = Point.sum(gradient, regularization, at.coefficients());
            } else {
                Matrix slopes = rows.kernels().matrix(gradient, rows.rows(), classes);
                Matrix weights = rows.kernels().matrix(at.coefficients(), size(), classes);
                coefficients = inverse.apply(
                                rows.weightedSums(slopes).transposed().plus(regularization, weights))
                        .toDoubles();
            }
            double[] intercept = new double[classes];
            for (int start = 0; start < gradient.length; start += classes) {
                for (int column = 0; column < classes; column++) {
                    intercept[column] += interceptScale * gradient[start + column];
                }
            }
            return point(coefficients, intercept);
        };
    }

    private double[] product(double[] coefficients, int classes) {
        return rows.times(rows.kernels().matrix(coefficients, size(), classes)).toDoubles();
    }

    private static double[] withIntercept(double[] product, double[] intercept) {
        double[] scores = new double[product.length];
        for (int start = 0; start < scores.length; start += intercept.length) {
            for (int column = 0; column < intercept.length; column++) {
                scores[start + column] = product[start + column] + intercept[column];
            }
        }
        return scores;
    }
}
