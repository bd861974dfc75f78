package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.deeplearning4j.optimize.listeners.CheckpointListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.training.Diagnosis;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a layer keeps between the calls of DL4J's own {@code pretrain}, which knows nothing of runs or epochs. */
final class StockPretraining {
    private static final Logger LOG = LoggerFactory.getLogger(StockPretraining.class);
    private static final int STEPS_PER_DIAGNOSIS = 20;
    private static final int STEPS_TO_LEARN = 200;

    /** The sample space is settled once it rests on this many samples for each value of one. */
    private static final int SAMPLES_PER_VALUE = 32;

    private final PsdRuntime layer;
    private final Set<String> warnings = new HashSet<>();
    private final LayerTrainer trainer;
    private Statistics recent;
    private boolean diagnosed;

    /** The samples so far, while the layer's space is being estimated. */
    private @Nullable List<byte[]> earlySamples;

    private int estimatedFrom;

    StockPretraining(PsdRuntime layer) {
        this.layer = layer;
        this.trainer = new LayerTrainer(layer, null, DictionaryUpdate.GRADIENT);
        this.recent = layer.spec().noStatistics();
        this.earlySamples = layer.needsSpace() ? new ArrayList<>() : null;
    }

    /** Takes a step, and returns the loss before it. */
    double step(INDArray features) {
        Supplier<String> batch = () -> "batch " + (layer.conf().getIterationCount() + 1);
        Supplier<Matrix> samples = () -> new TrainingSamples(layer).draw(features, batch);
        refineSpace(samples);
        trainer.reload(); // anything may have changed the layer since the last call
        Statistics statistics =
                trainer.step(samples, new StepControl(layer.conf().getEpochCount(), 1, true), batch);
        trainer.publish();
        recent.add(statistics);
        int steps = trainer.state().counts().steps();
        if (steps % STEPS_PER_DIAGNOSIS == 0) {
            // No end of the run is known, so only a layer that has had time to learn is judged, and only once.
            if (!diagnosed && (recent.density() == 0 || steps >= STEPS_TO_LEARN)) {
                Diagnosis.of(recent).ifPresent(problem -> {
                    warn(problem);
                    diagnosed = true;
                });
            }
            recent = recent.empty();
        }
        return statistics.loss();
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
            estimatedFrom = earlySamples.size();
        }
        if (estimatedFrom >= enough) {
            earlySamples = layer.needsSpace() ? new ArrayList<>() : null; // blank samples have told nothing
            estimatedFrom = 0;
        }
    }

    /** Tells the listeners, and counts the step. */
    void finishStep() {
        NeuralNetConfiguration conf = layer.conf();
        for (TrainingListener listener : layer.getListeners()) {
            // Given a layer for a model, one writes files that cannot be loaded, and the other throws.
            if (listener instanceof CheckpointListener || listener instanceof PerformanceListener) {
                warn(listener.getClass().getSimpleName() + " is not called by DL4J's own pretrain. Use PsdPretrainer.");
            } else {
                listener.iterationDone(layer, conf.getIterationCount(), conf.getEpochCount());
            }
        }
        conf.setIterationCount(conf.getIterationCount() + 1);
    }

    private void warn(String warning) {
        if (warnings.add(warning)) {
            LOG.warn("{}: {}", layer.spec().label(), warning);
        }
    }
}
