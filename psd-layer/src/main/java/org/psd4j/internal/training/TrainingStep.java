package org.psd4j.internal.training;

import java.util.Locale;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.solver.internal.LinearMap;

/**
 * One step of section 2.1's block coordinate descent, for every kind of layer: find the optimal codes, move the
 * weights, and rescale the dictionary. It learns as if from y/s, where s is the input's scale, so that one learning
 * rate and one initialisation suit data of any size.
 */
public record TrainingStep(Objective objective, Optimizer optimizer, boolean learnsDictionary) {
    /** On inputs of unit scale, no useful step moves the weights by anywhere near this. */
    private static final double LARGEST_STEP = 1e4;

    /** Below this loss on inputs of unit scale, no gradient can overflow a float. */
    private static final double LARGEST_LOSS = 1e30;

    private static final int COLD_STEPS = 20;

    /** Throws {@link ArithmeticException} if a step of this size, for inputs of unit scale, means divergence. */
    public static void requireModerate(double size) {
        if (!(size < LARGEST_STEP)) {
            throw new ArithmeticException(String.format(Locale.ROOT, "the update has a size of %.3g", size));
        }
    }

    /**
     * Takes the step, and returns how the parameters did on the batch before it.
     *
     * @throws ArithmeticException if the step diverges
     */
    public Statistics take(TrainingState state, Matrix samples, StepControl control) {
        Matrix targets = objective.geometry().centred(samples);
        if (!state.parameters().calibrated() && !calibrate(state, Gaps.zeroed(targets))) {
            state.countSteps(1, 0);
            return measure(state.parameters(), targets);
        }
        Parameters before = state.parameters();
        double scale = before.scale();
        double lambda = objective.lambdaControl().inForce(before.lambda());
        LinearMap map = objective.map(before.weights(), state.direction());
        BatchFit fit = objective.fit(before.weights(), map, lambda, targets, scale);
        Statistics statistics = fit.statistics();
        if (!(statistics.loss() < LARGEST_LOSS)) {
            throw new ArithmeticException("the loss is " + statistics.loss());
        }
        // A short batch weighs as its rows do.
        double weight = (double) samples.rows()
                / Math.max(samples.rows(), state.counts().fullBatch());
        optimizer.step(
                state.weights(),
                fit,
                new Optimizer.Step(
                        state.counts().steps(),
                        control,
                        weight / statistics.codeRows(),
                        objective.optimizerUnits(statistics.units(), scale),
                        learnsDictionary));
        // The first steps change the dictionary too fast for a warm start to follow.
        boolean warm = objective.codeStep().iterates() && state.counts().steps() >= COLD_STEPS;
        state.setDirection(warm ? map.hessian().direction() : new double[0]);
        restartUnits(state, statistics, targets, fit::residual, control);
        constrain(state);

        state.setLambda(lambda * objective.lambdaControl().adapt(lambda / scale, fit, weight));
        state.countSteps(1, samples.rows());
        return statistics.rescaled(scale);
    }

    /** Returns how these parameters do on some centred samples, without learning from them. */
    public Statistics measure(Parameters parameters, Matrix targets) {
        double scale = parameters.calibrated() ? parameters.scale() : 1;
        return objective
                .fit(parameters.weights(), parameters.lambda(), targets, scale)
                .statistics()
                .rescaled(scale);
    }

    /**
     * Repairs parameters that are the mean of several copies, which took their steps apart and restarted no units. The
     * mean of unit atoms is shorter than they are, and a unit is dead only if no copy used it.
     *
     * @param statistics those of all the copies' steps
     * @param samples some samples to restart units on
     */
    public void reconcile(TrainingState state, Statistics statistics, Matrix samples, StepControl control) {
        if (learnsDictionary && state.parameters().calibrated()) {
            Variable atoms = state.weights().get(Weights.ATOMS);
            atoms.set(atoms.value().unitRows());
            Parameters mean = state.parameters();
            Matrix targets = objective.geometry().centred(samples);
            restartUnits(
                    state,
                    statistics,
                    targets,
                    () -> objective
                            .fit(mean.weights(), mean.lambda(), targets, mean.scale())
                            .residual(),
                    control);
            constrain(state);
        }
    }

    private void constrain(TrainingState state) {
        if (learnsDictionary && objective.constrainsAtoms()) {
            Variable atoms = state.weights().get(Weights.ATOMS);
            atoms.set(objective.constrained(atoms.value()));
        }
    }

    private void restartUnits(
            TrainingState state,
            Statistics statistics,
            Matrix targets,
            Supplier<Matrix> residual,
            StepControl control) {
        Restarts.observe(statistics, state.counts().samplesSinceActive());
        if (learnsDictionary && control.mayRestart()) {
            Restarts.apply(state, objective, statistics, targets, residual);
        }
    }

    /** Fits weights that were drawn for inputs of unit scale to the scale of these. Returns false if they are blank. */
    private boolean calibrate(TrainingState state, Matrix targets) {
        double[] values = targets.toDoubles();
        double scale = (float) Math.sqrt(Vectors.dot(values, values) / values.length);
        if (scale > 0) {
            Weights initial = state.parameters().weights();
            double lambda =
                    objective.lambdaControl().initial(objective.geometry().map(initial.atoms()), targets);
            state.set(new Parameters(initial.rescaled(scale), lambda, scale));
        }
        return scale > 0;
    }
}
