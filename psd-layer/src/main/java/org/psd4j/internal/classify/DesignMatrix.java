package org.psd4j.internal.classify;

import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;

/**
 * The matrix that turns a classifier's coefficients into scores, with a row for each sample: the centred features X in
 * the primal, and the Gram matrix XXᵀ in the dual.
 *
 * @param preconditioner absent in the dual
 * @param variance the mean squared length of a centred sample
 */
record DesignMatrix(Matrix rows, @Nullable Preconditioner preconditioner, double variance) {

    private boolean dual() {
        return preconditioner == null;
    }

    /** Returns how many coefficients each class has: one for each feature or, in the dual, each training sample. */
    int columns() {
        return rows.columns();
    }

    /** Returns the given samples' rows. In the dual, only the columns of the {@code training} samples are kept. */
    DesignMatrix select(int[] samples, int[] training) {
        // The Gram matrix is symmetric, so its columns can be picked as rows.
        return new DesignMatrix(
                dual() ? rows.select(training).transposed().select(samples) : rows.select(samples),
                preconditioner,
                variance);
    }

    /** Returns the classifier with these parameters, and its scores on these samples. */
    Iterate iterate(double[] coefficients, double[] intercept) {
        double[] product = product(coefficients, intercept.length);
        return new Iterate(coefficients, dual() ? product : coefficients, intercept, withIntercept(product, intercept));
    }

    /** Returns the function from the loss's gradient at a point to the direction of steepest ascent, preconditioned. */
    BiFunction<double[], Iterate, Iterate> ascent(double curvature, double regularization) {
        UnaryOperator<Matrix> inverse =
                preconditioner == null ? UnaryOperator.identity() : preconditioner.inverse(curvature, regularization);
        // An intercept acts like one more feature, so it is given the scale of the others.
        double interceptScale = dual() ? Math.max(variance / 10, regularization) : 1 / curvature;
        return (gradient, at) -> {
            int classes = at.intercept().length;
            double[] coefficients;
            if (dual()) {
                coefficients = Iterate.sum(gradient, regularization, at.coefficients());
            } else {
                Matrix slopes = rows.kernels().matrix(gradient, rows.rows(), classes);
                Matrix weights = rows.kernels().matrix(at.coefficients(), columns(), classes);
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
            return iterate(coefficients, intercept);
        };
    }

    private double[] product(double[] coefficients, int classes) {
        return rows.times(rows.kernels().matrix(coefficients, columns(), classes))
                .toDoubles();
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
