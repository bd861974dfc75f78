package org.psd4j.internal.layer;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Memory;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.internal.training.Objective;
import org.psd4j.internal.training.Optimizer;
import org.psd4j.internal.training.Parameters;
import org.psd4j.internal.training.RunningSums;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;
import org.psd4j.internal.training.TrainingState;
import org.psd4j.internal.training.TrainingStep;
import org.psd4j.internal.training.Weights;
import org.psd4j.solver.internal.Stopping;

/** Trains a copy of one layer's parameters, which stays in the kernels' own form until it is {@link #publish}ed. */
public final class LayerTrainer {
    /** The regressor's targets are exact codes, which need more than the few iterations of joint training. */
    private static final Stopping EXACT = new Stopping(1e-4, 1000);

    private final PsdRuntime layer;
    private final Memory memory;
    private final TrainingState state;
    private final TrainingStep step;
    private SampleSpace space;

    /**
     * Call this outside any workspace.
     *
     * @param updater replaces the layer's own, if given
     */
    public LayerTrainer(PsdRuntime layer, @Nullable IUpdater updater, DictionaryUpdate dictionary) {
        this.layer = layer;
        memory = layer.kernels().memory();
        space = memory.unscoped(() -> layer.parameters().space());
        state = memory.scoped(() -> new TrainingState(layer.parameters().read(space)));
        Objective objective = layer.spec().objective();
        Weights weights = state.parameters().weights();
        Optimizer optimizer = Dl4jOptimizer.of(layer, updater, weights);
        step = switch (dictionary) {
            case GRADIENT -> new TrainingStep(objective, optimizer, true);
            case RUNNING_SUMS ->
                new TrainingStep(objective.unguided(), new RunningSums(optimizer, weights.atoms()), true);
            case NONE -> new TrainingStep(objective.with(0, EXACT), optimizer, false);
        };
    }

    public TrainingState state() {
        return state;
    }

    public Optimizer optimizer() {
        return step.optimizer();
    }

    /** The λ in force. */
    public double lambda() {
        return step.objective().lambdaControl().inForce(state.parameters().lambda());
    }

    /** Writes the parameters into the layer. */
    public void publish() {
        publish(state.parameters(), layer);
    }

    /** Writes parameters like this trainer's into its layer, or into a copy of that. */
    public void publish(Parameters parameters, PsdRuntime target) {
        memory.run(() -> target.parameters().write(parameters, space));
    }

    /** Takes up the layer's parameters, which something else has changed. */
    public void reload() {
        space = memory.unscoped(() -> layer.parameters().space());
        memory.run(() -> state.set(layer.parameters().read(space)));
    }

    /**
     * Returns what resuming needs beyond the published parameters: the optimiser's state and, if the layer whitens, the
     * weights before folding, which would not unfold to the same bits.
     */
    public INDArray snapshot() {
        return layer.spec().whitens()
                ? Nd4j.concat(
                        0, optimizer().state(), state.parameters().weights().flat())
                : optimizer().state();
    }

    /** Takes up a {@link #snapshot}. */
    public void restore(INDArray snapshot) {
        long start = optimizer().state().length();
        optimizer().restore(snapshot.reshape(-1).get(NDArrayIndex.interval(0, start)));
        if (layer.spec().whitens()) {
            Parameters published = state.parameters();
            state.set(new Parameters(
                    published.weights().readLike(snapshot, start), published.lambda(), published.scale()));
        }
    }

    /** Takes up parameters that are the mean of several copies: see {@link TrainingStep#reconcile}. */
    public void reconcile(Statistics statistics, Supplier<Matrix> samples, StepControl control) {
        reload();
        memory.run(() -> step.reconcile(state, statistics, space.stepSamples(samples.get()), control));
    }

    /** Takes one step on finite samples; {@code batch} names them if it diverges. */
    public Statistics step(Supplier<Matrix> samples, StepControl control, Supplier<String> batch) {
        boolean calibrated = state.parameters().calibrated();
        Statistics statistics;
        try {
            statistics = memory.scoped(() -> step.take(state, space.stepSamples(samples.get()), control));
        } catch (ArithmeticException e) {
            if (!calibrated) {
                reload(); // the batch has set the scale
            }
            throw new IllegalStateException(
                    "%s diverged on %s: %s. Its parameters are those from before that batch. Lower the learning rate."
                            .formatted(layer.spec().label(), batch.get(), e.getMessage()),
                    e);
        }
        if (layer.layerConf().getConstraints() != null) {
            publish();
            layer.applyConstraints(state.counts().steps(), control.epoch());
            reload();
        }
        return statistics;
    }

    /** Measures the loss on samples at a given λ, without learning from them. */
    public Statistics measure(Supplier<Matrix> samples, double lambda) {
        Parameters now = state.parameters();
        return memory.scoped(() -> step.measure(
                new Parameters(now.weights(), lambda, now.scale()),
                layer.spec().geometry().centred(space.stepSamples(samples.get()))));
    }
}
