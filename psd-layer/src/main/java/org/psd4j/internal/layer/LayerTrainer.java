package org.psd4j.internal.layer;

import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.coding.Objective;
import org.psd4j.internal.coding.Pace;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.coding.TrainingState;
import org.psd4j.internal.coding.TrainingStep;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.Stopping;

/** Takes training steps on one layer's own parameters, and writes them back only when a step has gone well. */
public final class LayerTrainer {
    /** The regressor's targets are exact codes, which need more than the few iterations of joint training. */
    private static final Stopping EXACT = new Stopping(1e-4, 1000);

    private final PsdRuntime layer;
    private final @Nullable IUpdater updater;
    private final TrainingState state;
    private final TrainingStep step;

    /**
     * Call this outside any workspace.
     *
     * @param updater replaces the layer's own, if given
     * @param predictorOnly whether to regress the predictor on the exact codes of a fixed dictionary
     * @param resumed the state to go on from, if any
     */
    public LayerTrainer(
            PsdRuntime layer, @Nullable IUpdater updater, boolean predictorOnly, @Nullable TrainingState resumed) {
        this.layer = layer;
        this.updater = updater;
        LayerSpec spec = layer.spec();
        BaseLayer conf = layer.layerConf();
        Kernels kernels = layer.kernels();
        Dl4jUpdateRule.Updaters updaters = updater != null
                ? new Dl4jUpdateRule.Updaters(updater, updater)
                : new Dl4jUpdateRule.Updaters(conf.getIUpdater(), conf.getUpdaterByParam(Param.BIAS.key()));
        state = resumed != null
                ? resumed
                : new TrainingState(
                        0,
                        new long[spec.units()],
                        Nd4j.create(kernels.dataType(), Math.max(1, updaters.stateSize(spec))));
        step = new TrainingStep(
                predictorOnly ? spec.objective().with(0, EXACT) : spec.objective(),
                spec.densityControl(),
                new Dl4jUpdateRule(conf, spec, kernels, updaters, state),
                !predictorOnly);
    }

    public TrainingState state() {
        return state;
    }

    /** The updater that replaces the layer's own, if one does. */
    public @Nullable IUpdater updater() {
        return updater;
    }

    public boolean predictorOnly() {
        return !step.learnsDictionary();
    }

    /**
     * Call this when the layer's parameters have become the mean of several copies: see {@link TrainingStep#reconcile}.
     */
    public void reconcile(Statistics statistics, Supplier<Matrix> samples, Pace pace) {
        FlatParameters parameters = layer.parameters();
        parameters.kernels().scoped(() -> {
            parameters.write(step.reconcile(parameters.read(), statistics, samples.get(), state, pace));
            return statistics;
        });
    }

    /** Takes one step on finite samples; {@code batch} names them if it diverges. */
    public Statistics step(Supplier<Matrix> samples, Pace pace, Supplier<String> batch) {
        FlatParameters parameters = layer.parameters();
        return parameters.kernels().scoped(() -> {
            TrainingStep.Outcome outcome;
            try {
                outcome = step.take(parameters.read(), samples.get(), state, pace);
            } catch (ArithmeticException e) {
                throw new IllegalStateException(
                        ("%s diverged on %s: %s. Its parameters are those from before that batch."
                                        + " Lower the learning rate.")
                                .formatted(layer.spec().label(), batch.get(), e.getMessage()),
                        e);
            }
            parameters.write(outcome.parameters());
            if (layer.layerConf().getConstraints() != null) {
                layer.applyConstraints(state.steps(), pace.epoch());
                parameters.write(parameters.read()); // or a constrained gain would pass for fine-tuning
            }
            return outcome.statistics();
        });
    }

    /** Measures the loss on samples without learning from them. */
    public Statistics measure(Supplier<Matrix> samples, double lambda) {
        FlatParameters parameters = layer.parameters();
        Objective objective = step.objective();
        return parameters
                .kernels()
                .scoped(() -> objective
                        .fit(parameters.readWeights(), lambda, objective.targets(samples.get()))
                        .statistics());
    }
}
