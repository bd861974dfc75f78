package org.psd4j.internal.layer;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.deeplearning4j.optimize.listeners.CheckpointListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.training.StepControl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a layer keeps between the calls of DL4J's own {@code pretrain}, which knows nothing of runs or epochs. */
final class StockPretraining {
    private static final Logger LOG = LoggerFactory.getLogger(StockPretraining.class);

    private final PsdRuntime layer;
    private final Set<String> warnings = new HashSet<>();
    private final LayerStream stream;

    StockPretraining(PsdRuntime layer) {
        this.layer = layer;
        this.stream = new LayerStream(layer, null);
    }

    /** Takes a step, and returns the loss before it. */
    double step(INDArray features) {
        Supplier<String> batch = () -> "batch " + (layer.conf().getIterationCount() + 1);
        stream.trainer().reload(); // anything may have changed the layer since the last call
        return stream.step(
                        () -> new TrainingSamples(layer).draw(features, batch),
                        new StepControl(layer.conf().getEpochCount(), 1, true),
                        batch)
                .loss();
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
