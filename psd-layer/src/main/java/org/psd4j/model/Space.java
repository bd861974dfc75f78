package org.psd4j.model;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.kernel.Workers;
import org.psd4j.solver.internal.Cholesky;

/**
 * The samples as a classifier's coefficients see them: rows of centred features X in the primal, and rows of the Gram
 * matrix XXᵀ in the dual.
 *
 * @param covariance XᵀX/samples, in the primal, where it is small enough to factor
 * @param variance the mean squared length of a centred sample
 */
record Space(Matrix rows, boolean dual, double @Nullable [] covariance, double variance) {

    /** The rows of coefficients. */
    int size() {
        return rows.columns();
    }

    /** The given samples, as a classifier fitted to the {@code training} samples sees them. */
    Space select(int[] samples, int[] training) {
        // The Gram matrix is symmetric, so its columns can be picked as rows.
        return new Space(
                dual ? rows.select(training).transposed().select(samples) : rows.select(samples),
                dual,
                covariance,
                variance);
    }

    double[] scores(double[] coefficients, double[] intercept) {
        return withIntercept(product(coefficients, intercept.length), intercept);
    }

    /** Returns the function from the loss's gradient at a point to the direction of steepest ascent, preconditioned. */
    BiFunction<double[], Point, Point> ascent(double curvature, double regularization) {
        Cholesky hessian = factor(curvature, regularization);
        // An intercept acts like one more feature, so it is given the scale of the others.
        double interceptScale = hessian != null ? 1 / curvature : Math.max(variance / 10, regularization);
        return (gradient, at) -> {
            int classes = at.intercept().length;
            Matrix slopes = rows.kernels().matrix(gradient, rows.rows(), classes);
            double[] coefficients = Point.sum(
                    dual ? gradient : slopes.weightedSums(rows).toDoubles(), regularization, at.coefficients());
            if (hessian != null) {
                solve(hessian, coefficients, classes);
            }
            double[] intercept = new double[classes];
            for (int i = 0; i < gradient.length; i++) {
                intercept[i % classes] += interceptScale * gradient[i];
            }
            double[] product = product(coefficients, classes);
            return new Point(coefficients, dual ? product : coefficients, intercept, withIntercept(product, intercept));
        };
    }

    private @Nullable Cholesky factor(double curvature, double regularization) {
        if (covariance == null) {
            return null;
        }
        Cholesky factor = new Cholesky();
        for (int row = 0; row < size(); row++) {
            int start = row * size();
            double[] entries = Vectors.generate(row + 1, column -> curvature * covariance[start + column]);
            // The second term covers the rounding of a covariance that was summed in floats.
            entries[row] += regularization + 1e-6 * curvature * variance;
            if (!factor.append(entries)) {
                return null;
            }
        }
        return factor;
    }

    private void solve(Cholesky factor, double[] coefficients, int classes) {
        Workers.forEachChunk(classes, 1, (column, unused) -> {
            double[] values = Vectors.generate(size(), row -> coefficients[row * classes + column]);
            factor.solve(values);
            for (int row = 0; row < values.length; row++) {
                coefficients[row * classes + column] = values[row];
            }
        });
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
