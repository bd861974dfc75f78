package org.psd4j.internal.classify;

import java.util.function.BiFunction;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Preconditioned Polak–Ribière conjugate gradients, with a line search on the scores alone. */
record ConjugateGradient(DesignMatrix design, Loss loss, ClassLabels labels, double regularization) {
    /** The solver has converged once the gradient is this much shorter than at the origin. */
    private static final double CONVERGED = 1e-5;
    /** This looser tolerance is enough to compare one regularisation with another. */
    static final double ROUGH = 2e-3;

    private static final Logger LOG = LoggerFactory.getLogger("org.psd4j.model.LinearClassifier");
    private static final int MAX_ITERATIONS = 5000;
    private static final int MAX_LINE_STEPS = 30;

    /** Finds the minimum. Updated scores gather rounding errors, so a second run starts from recomputed ones. */
    Iterate converge() {
        Iterate near = minimize(Iterate.origin(design, labels), CONVERGED);
        return minimize(
                design.rows().kernels().memory().scoped(() -> design.iterate(near.coefficients(), near.intercept())),
                CONVERGED);
    }

    Iterate minimize(Iterate start, double tolerance) {
        Kernels kernels = design.rows().kernels();
        BiFunction<double[], Iterate, Iterate> ascent =
                design.ascent(loss.curvatureWith(labels.classes()), regularization);
        double[] gradient = new double[start.scores().length];
        Iterate origin = Iterate.origin(design, labels);
        loss.evaluate(origin.scores(), labels, gradient);
        double enough = tolerance
                * tolerance
                * slope(gradient, origin, kernels.memory().scoped(() -> ascent.apply(gradient, origin)));
        loss.evaluate(start.scores(), labels, gradient);
        Iterate point = start;
        Iterate direction = origin;
        Iterate lastSteepest = origin;
        double lastSlope = Double.POSITIVE_INFINITY;
        double step = 1;
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            Iterate here = point;
            Iterate steepest = kernels.memory().scoped(() -> ascent.apply(gradient, here));
            double slope = slope(gradient, point, steepest);
            if (slope <= enough) {
                return point;
            }
            direction =
                    steepest.plus(Math.max(0, (slope - slope(gradient, point, lastSteepest)) / lastSlope), direction);
            if (slope(gradient, point, direction) <= 0) {
                direction = steepest;
            }
            step = search(point, direction, step, gradient);
            point = point.plus(-step, direction);
            lastSteepest = steepest;
            lastSlope = slope;
        }
        LOG.warn(
                "The classifier stopped after {} iterations, short of its minimum. Regularise it more.",
                MAX_ITERATIONS);
        return point;
    }

    private double slope(double[] gradient, Iterate at, Iterate direction) {
        return Vectors.dot(gradient, direction.scores()) + regularization * at.dot(direction);
    }

    /**
     * Returns the step against the direction at which the objective stops falling, found by the secant method. It
     * leaves the loss's gradient at that step in {@code gradient}.
     */
    private double search(Iterate from, Iterate direction, double guess, double[] gradient) {
        double cross = from.dot(direction);
        double square = direction.dot(direction);
        double initial = slope(gradient, from, direction);
        double low = 0;
        double lowSlope = initial;
        double high = Double.POSITIVE_INFINITY;
        double highSlope = 0;
        double t = guess;
        for (int tries = 1; ; tries++) {
            loss.evaluate(Iterate.sum(from.scores(), -t, direction.scores()), labels, gradient);
            double slope = Vectors.dot(gradient, direction.scores()) + regularization * (cross - t * square);
            if (Math.abs(slope) < 0.02 * initial || tries == MAX_LINE_STEPS) {
                return t;
            }
            double extrapolated = t + (t - low) * slope / Math.max(lowSlope - slope, 0.01 * slope);
            if (slope > 0) {
                low = t;
                lowSlope = slope;
            } else {
                high = t;
                highSlope = slope;
            }
            // Keeping off the ends of the bracket makes it shrink even where the slope is far from straight.
            t = Double.isInfinite(high)
                    ? extrapolated
                    : low + (high - low) * Math.max(0.05, Math.min(0.95, lowSlope / (lowSlope - highSlope)));
        }
    }
}
