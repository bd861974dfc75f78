package org.psd4j.internal.pretrain;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;
import org.psd4j.spi.Cluster;

/** All that a worker needs to take one round's steps on its own copy of a layer. */
record WorkerTask(
        NeuralNetConfiguration conf,
        @Nullable IUpdater updater,
        DictionaryUpdate dictionaryUpdate,
        Replica start,
        StepControl control,
        int batchSize,
        String name)
        implements Cluster.Task<Replica> {

    @Override
    public Replica run(Iterator<byte[]> samples) {
        INDArray parameters = start.parameters().toArray();
        PsdRuntime layer =
                (PsdRuntime) conf.getLayer().instantiate(conf, List.of(), 0, parameters, false, parameters.dataType());
        LayerTrainer trainer = new LayerTrainer(layer, updater, dictionaryUpdate);
        trainer.optimizer().restore(start.optimizerState().toArray());
        trainer.state().countSteps(start.steps(), 0);
        Statistics total = layer.spec().noStatistics();
        List<byte[]> examples = new ArrayList<>();
        while (samples.hasNext()) {
            List<byte[]> batch = new ArrayList<>();
            while (batch.size() < batchSize && samples.hasNext()) {
                batch.add(samples.next());
            }
            total.add(trainer.step(() -> RowBytes.unpack(layer.kernels(), batch), control, () -> name));
            if (examples.size() < layer.spec().geometry().samplesPerStep()) {
                examples.addAll(batch);
            }
        }
        return Replica.of(layer, trainer, trainer.state().counts().steps(), total, examples);
    }

    @Override
    public Replica merge(List<Replica> replicas) {
        return Replica.mean(replicas);
    }
}
