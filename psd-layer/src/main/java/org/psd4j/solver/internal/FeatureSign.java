package org.psd4j.solver.internal;

import org.psd4j.internal.kernel.Vectors;

/**
 * Feature-sign search (Lee, Battle, Raina and Ng, "Efficient sparse coding algorithms", 2006). With the signs of the
 * code guessed, the problem is quadratic. Each step solves that, moves to the best point on the way there, and corrects
 * the guess.
 */
public final class FeatureSign {
    private final GramProblem problem;
    private final double[] code;
    private final double[] signs;
    private final ActiveSet active;

    private FeatureSign(GramProblem problem, double[] code) {
        this.problem = problem;
        this.code = code;
        this.signs = new double[code.length];
        this.active = new ActiveSet(problem.gram());
    }

    public static boolean solve(GramProblem problem, double[] code) {
        return new FeatureSign(problem, code).search();
    }

    private boolean search() {
        boolean signsHold = true;
        double[] residual = new double[code.length];
        for (int steps = 0; ; steps++) {
            active.residualCorrelations(problem.correlations(), code, residual);
            int entering =
                    signsHold ? active.strongestOutside(problem, residual, problem.threshold() + problem.slack()) : -1;
            if (signsHold && entering < 0) {
                return true;
            }
            if (steps == problem.maxIterations()) {
                return false;
            }
            if (entering >= 0 && !activate(entering, Math.signum(residual[entering]))) {
                return false;
            }
            signsHold = step(residual);
        }
    }

    /**
     * The paper assumes independent atoms. When the new one is a combination of the active ones, trading them for it
     * leaves the residual alone and lowers the penalty, so trade until one of them reaches zero and leaves.
     */
    private boolean activate(int atom, double sign) {
        signs[atom] = sign;
        while (!active.add(atom)) {
            double[] direction =
                    Vectors.map(active.solve(active.gather(problem.gram().row(atom))), share -> -sign * share);
            double first = firstCrossing(direction);
            if (Double.isInfinite(first)) {
                return false; // only rounding made the trade look worthwhile
            }
            code[atom] += sign * first;
            move(direction, first);
        }
        return true;
    }

    /** Takes one feature-sign step, and returns whether it ended at the minimum for the active atoms. */
    private boolean step(double[] residual) {
        double[] pull = active.gather(residual);
        Vectors.addScaled(pull, -problem.threshold(), active.gather(signs));
        double[] direction = active.solve(pull);
        if (problem.nonNegative()) {
            // No value may cross zero, so the step ends where the first gets there (Lawson and Hanson, 1974).
            double reach = Math.min(1, firstCrossing(direction));
            move(direction, reach);
            return reach == 1;
        }
        double curvature = Vectors.dot(direction, pull);
        double best = 1;
        double signError = signError(direction, 1);
        double lowest = signError - curvature / 2;
        for (int position = 0; signError > 0 && position < direction.length; position++) {
            double t = crossing(position, direction);
            if (t < 1) {
                double change = signError(direction, t) + (t * t / 2 - t) * curvature;
                if (change < lowest) {
                    lowest = change;
                    best = t;
                }
            }
        }
        move(direction, best);
        return signError == 0;
    }

    private double firstCrossing(double[] direction) {
        double first = Double.POSITIVE_INFINITY;
        for (int position = 0; position < direction.length; position++) {
            first = Math.min(first, crossing(position, direction));
        }
        return first;
    }

    /** How far along the direction a coefficient reaches zero; infinity if it never does. */
    private double crossing(int position, double[] direction) {
        double t = -code[active.atom(position)] / direction[position];
        return t > 0 ? t : Double.POSITIVE_INFINITY;
    }

    /** By how much the guessed signs understate the penalty, at distance t along the direction. */
    private double signError(double[] direction, double t) {
        double error = 0;
        for (int position = 0; position < direction.length; position++) {
            int atom = active.atom(position);
            double value = code[atom] + t * direction[position];
            error += Math.abs(value) - signs[atom] * value;
        }
        return problem.threshold() * error;
    }

    private void move(double[] direction, double t) {
        for (int position = direction.length - 1; position >= 0; position--) {
            int atom = active.atom(position);
            code[atom] = crossing(position, direction) == t ? 0 : code[atom] + t * direction[position];
            signs[atom] = Math.signum(code[atom]);
            if (code[atom] == 0) {
                active.remove(position);
            }
        }
    }
}
