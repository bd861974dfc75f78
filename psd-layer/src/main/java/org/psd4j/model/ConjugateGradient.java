package org.psd4j.model;

import java.util.function.BiFunction;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Preconditioned Polak–Ribière conjugate gradients, with a line search on the scores alone. */
record ConjugateGradient(Space space, Loss loss, Targets targets, double regularization) {
    /** The gradient's length, relative to that at the origin, which counts as the minimum. */
    private static final double CONVERGED = 1e-5;
    /** Enough to compare one regularisation with another. */
    static final double ROUGH = 2e-3;

    private static final Logger LOG = LoggerFactory.getLogger(LinearClassifier.class);
    private static final int MAX_ITERATIONS = 5000;
    private static final int MAX_LINE_STEPS = 30;

    /** The scores that a search carries along gather rounding, so it is finished from freshly computed ones. */
    Point converge() {
        Point near = minimize(Point.origin(space, targets), CONVERGED);
        return minimize(
                space.rows().kernels().scoped(() -> space.point(near.coefficients(), near.intercept())), CONVERGED);
    }

    Point minimize(Point start, double tolerance) {
        Kernels kernels = space.rows().kernels();
        BiFunction<double[], Point, Point> ascent = space.ascent(loss.typicalCurvature(), regularization);
        double[] gradient = new double[start.scores().length];
        Point origin = Point.origin(space, targets);
        loss.evaluate(origin.scores(), targets, gradient);
        double enough =
                tolerance * tolerance * slope(gradient, origin, kernels.scoped(() -> ascent.apply(gradient, origin)));
        loss.evaluate(start.scores(), targets, gradient);
        Point point = start;
        Point direction = origin;
        Point lastSteepest = origin;
        double lastSlope = Double.POSITIVE_INFINITY;
        double step = 1;
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            Point here = point;
            Point steepest = kernels.scoped(() -> ascent.apply(gradient, here));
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

    private double slope(double[] gradient, Point at, Point direction) {
        return Vectors.dot(gradient, direction.scores()) + regularization * at.dot(direction);
    }

    /** Finds by secants how far against the direction its slope vanishes, and leaves the gradient of that point. */
    private double search(Point from, Point direction, double guess, double[] gradient) {
        double cross = from.dot(direction);
        double square = direction.dot(direction);
        double initial = slope(gradient, from, direction);
        double low = 0;
        double lowSlope = initial;
        double high = Double.POSITIVE_INFINITY;
        double highSlope = 0;
        double t = guess;
        for (int tries = 1; ; tries++) {
            loss.evaluate(Point.sum(from.scores(), -t, direction.scores()), targets, gradient);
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
