package org.psd4j.internal.coding;

import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;

/**
 * One step of section 2.1's block coordinate descent, for every kind of layer: find the optimal codes, move the
 * weights, and rescale the dictionary. It works on y/s, where s is the input's scale, so that one learning rate and one
 * initialisation suit data of any size.
 *
 * @param densityControl absent when λ is fixed
 */
public record TrainingStep(
        Objective objective, @Nullable DensityControl densityControl, UpdateRule rule, boolean learnsDictionary) {

    /** On inputs of unit scale, no useful step has a mean square anywhere near this. */
    private static final double DIVERGED = 1e8;

    /** The new parameters, and how the old ones did on the batch. */
    public record Outcome(Parameters parameters, Statistics statistics) {}

    /**
     * Takes the step, advancing {@code state}.
     *
     * @throws ArithmeticException if the step diverges
     */
    public Outcome take(Parameters before, Matrix samples, TrainingState state, Pace pace) {
        Matrix targets = objective.targets(samples);
        Parameters current = before.calibrated() ? before : calibrate(before, targets);
        if (!current.calibrated()) {
            state.countSteps(1);
            return new Outcome(
                    before,
                    objective.fit(before.weights(), before.lambda(), targets).statistics());
        }
        double scale = current.scale();
        Weights unitWeights = current.weights().rescaled(1 / scale);
        BatchFit fit = objective.fit(unitWeights, current.lambda() / scale, targets.scaled(1 / scale));
        Statistics statistics = fit.statistics();
        if (!Double.isFinite(statistics.loss())) {
            throw new ArithmeticException("the loss is " + statistics.loss());
        }
        double weight = state.weigh(samples.rows());
        Weights update = rule.update(
                unitWeights, fit.gradient().scaled(weight / statistics.codeRows()), state.steps(), pace.epoch());
        requireModerate(update);
        Weights weights = moved(current.weights(), update.rescaled(scale), pace.damping());
        weights = restarted(weights, scale, statistics, fit::residual, state, pace);
        double lambda = densityControl == null
                ? current.lambda()
                : scale * densityControl.adapt(current.lambda() / scale, statistics, fit.codes(), weight);
        state.countSteps(1);
        return new Outcome(new Parameters(weights, lambda, scale), statistics.rescaled(scale));
    }

    /**
     * Makes parameters of the mean of several copies, which took their steps apart and restarted no units. The mean of
     * unit atoms is shorter than they are, and a unit is dead only if no copy used it.
     *
     * @param statistics those of all the copies' steps
     * @param samples some samples to restart units on
     */
    public Parameters reconcile(
            Parameters mean, Statistics statistics, Matrix samples, TrainingState state, Pace pace) {
        if (!mean.calibrated()) {
            return mean;
        }
        Weights weights = learnsDictionary
                ? new Weights(mean.weights().predictor(), mean.weights().atoms().unitRows())
                : mean.weights();
        Supplier<Rows> residual = () -> objective
                .fit(weights, mean.lambda(), objective.targets(samples))
                .residual();
        return new Parameters(
                restarted(weights, mean.scale(), statistics, residual, state, pace), mean.lambda(), mean.scale());
    }

    private Weights restarted(
            Weights weights,
            double scale,
            Statistics statistics,
            Supplier<Rows> residual,
            TrainingState state,
            Pace pace) {
        Restarts.observe(statistics, state.silence());
        return learnsDictionary && pace.mayRestart()
                ? Restarts.apply(weights, scale, statistics, residual, state.silence())
                : weights;
    }

    /** Fits weights that were drawn for inputs of unit scale to the scale of these. Blank inputs have none. */
    private Parameters calibrate(Parameters initial, Matrix targets) {
        double[] values = targets.toDoubles();
        double scale = (float) Math.sqrt(Vectors.dot(values, values) / values.length);
        if (scale == 0) {
            return initial;
        }
        double lambda = densityControl == null
                ? initial.lambda()
                : densityControl.initialLambda(
                        objective.map(initial.weights().atoms()).correlate(targets));
        return new Parameters(initial.weights().rescaled(scale), lambda, scale);
    }

    private Weights moved(Weights weights, Weights update, double damping) {
        Matrix atoms = learnsDictionary
                ? weights.atoms().plus(-damping, update.atoms()).unitRows()
                : weights.atoms();
        return new Weights(weights.predictor().plus(-damping, update.predictor()), atoms);
    }

    private static void requireModerate(Weights update) {
        for (Matrix part : update.parts()) {
            double meanSquare = part.squaredNorm() / ((double) part.rows() * part.columns());
            if (!(meanSquare < DIVERGED)) {
                throw new ArithmeticException(
                        String.format(Locale.ROOT, "the update has a size of %.3g", Math.sqrt(meanSquare)));
            }
        }
    }
}
