package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.training.Diagnosis;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;
import org.psd4j.internal.training.TrainingState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One layer's training on batches that have no known end, and that cannot be read twice. */
public final class LayerStream {

    private static final Logger LOG = LoggerFactory.getLogger(LayerStream.class);
    private static final int STEPS_PER_DIAGNOSIS = 20;
    private static final int STEPS_TO_LEARN = 200;

    /** The sample space is settled once it rests on this many samples for each value of one. */
    private static final int SAMPLES_PER_VALUE = 32;

    private final PsdRuntime layer;
    private final LayerTrainer trainer;
    private Statistics recent;
    private boolean diagnosed;

    /** The samples so far, while the layer's space is being estimated. */
    private @Nullable List<byte[]> earlySamples;

    private int estimatedFrom;

    /** What a stream holds besides the layer's parameters and its trainer's {@link LayerTrainer#snapshot}. */
    public record State(
            TrainingState.Counts counts,
            double[] direction,
            @Nullable List<byte[]> earlySamples,
            int estimatedFrom) {}

    /**
     * Call this outside any workspace.
     *
     * @param updater replaces the layer's own, if given
     */
    public LayerStream(PsdRuntime layer, @Nullable IUpdater updater) {
        this.layer = layer;
        this.trainer = new LayerTrainer(layer, updater, DictionaryUpdate.GRADIENT);
        this.recent = layer.spec().noStatistics();
        this.earlySamples = layer.needsSpace() ? new ArrayList<>() : null;
    }

    public LayerTrainer trainer() {
        return trainer;
    }

    /** Takes a step and publishes it; {@code batch} names the samples if it fails. */
    public Statistics step(Supplier<Matrix> samples, StepControl control, Supplier<String> batch) {
        refineSpace(samples);
        Statistics statistics = trainer.step(samples, control, batch);
        trainer.publish();
        recent.add(statistics);
        int steps = trainer.state().counts().steps();
        if (steps % STEPS_PER_DIAGNOSIS == 0) {
            // No end of the run is known, so only a layer that has had time to learn is judged, and only once.
            if (!diagnosed && (recent.density() == 0 || steps >= STEPS_TO_LEARN)) {
                Diagnosis.of(recent).ifPresent(problem -> {
                    LOG.warn("{}: {}", layer.spec().label(), problem);
                    diagnosed = true;
                });
            }
            recent = recent.empty();
        }
        return statistics;
    }

    public State state() {
        return new State(trainer.state().counts(), trainer.state().direction(), earlySamples, estimatedFrom);
    }

    public void restore(State state, INDArray snapshot) {
        trainer.restore(snapshot);
        trainer.state().setCounts(state.counts());
        trainer.state().setDirection(state.direction());
        earlySamples = state.earlySamples();
        estimatedFrom = state.estimatedFrom();
    }
    /** No pass over the data can come first, so the space is estimated again each time that the samples double. */
    private void refineSpace(Supplier<Matrix> samples) {
        if (earlySamples == null) {
            return;
        }
        earlySamples.addAll(layer.kernels().memory().scoped(() -> RowBytes.pack(samples.get())));
        int enough = Math.min(
                SampleSpace.MOST_SAMPLES,
                SAMPLES_PER_VALUE * layer.spec().geometry().atomLength());
        if (earlySamples.size() >= Math.min(enough, 2 * estimatedFrom) || layer.needsSpace()) {
            layer.estimateSpace(earlySamples);
            trainer.reload();
            estimatedFrom = earlySamples.size();
        }
        if (estimatedFrom >= enough) {
            earlySamples = layer.needsSpace() ? new ArrayList<>() : null; // blank samples have told nothing
            estimatedFrom = 0;
        }
    }
}
