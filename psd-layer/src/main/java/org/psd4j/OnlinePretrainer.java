package org.psd4j;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.lang3.function.FailableSupplier;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.pretrain.OnlineRun;

/**
 * Pretrains on batches as they arrive, with no known end. It trains its own copy of a network, all PSD layers that are
 * not frozen at once, and keeps its optimisers and schedule from call to call. Any thread may call it; calls take
 * turns.
 *
 * <pre>{@code
 * OnlinePretrainer trainer = OnlinePretrainer.of(net);
 * trainer.learn(batch);
 * PsdCoder coder = PsdCoder.of(trainer.snapshot(), 0);
 * }</pre>
 *
 * <p>A layer's own updater is applied as it is. The default is Adam, at a rate that falls to a quarter of its start and
 * stays there, so that the layer follows data that changes.
 */
public final class OnlinePretrainer {

    /** It is fair, so that a thread that learns without a pause cannot starve one that wants a snapshot. */
    private final Lock turn = new ReentrantLock(true);

    private final OnlineRun run;

    private OnlinePretrainer(OnlineRun run) {
        this.run = run;
    }

    /**
     * Starts from a {@code MultiLayerNetwork} or a {@code ComputationGraph}, new or pretrained, which is left as it is.
     *
     * @return a trainer that has seen no batch
     * @throws IllegalArgumentException if the network has no PSD layer to train
     */
    public static OnlinePretrainer of(Model network) {
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new OnlinePretrainer(OnlineRun.of(Network.of(network)));
        }
    }

    /**
     * {@return the trainer that was {@link #save saved} in this file, which goes on as if it had never stopped}
     *
     * @throws IOException if the file cannot be read, or is not a saved trainer
     */
    public static OnlinePretrainer load(Path file) throws IOException {
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new OnlinePretrainer(OnlineRun.load(file));
        }
    }

    /**
     * Learns from a batch that is shaped as the network's input. A dense layer takes one step, and a convolutional one
     * a step on random patches for each image or series.
     *
     * @return how each layer did on the batch before it learnt from it
     * @throws IllegalArgumentException if the batch has the wrong shape, NaN or infinity. The trainer can go on
     * @throws IllegalStateException if a step diverges
     */
    public List<PretrainReport> learn(INDArray batch) {
        return learn(new INDArray[] {batch}, null);
    }

    /** {@return as {@link #learn(INDArray)}, for a batch that may have a feature mask} */
    public List<PretrainReport> learn(DataSet batch) {
        return learn(new INDArray[] {batch.getFeatures()}, new INDArray[] {batch.getFeaturesMaskArray()});
    }

    /** {@return as {@link #learn(INDArray)}, for a graph with several inputs} */
    public List<PretrainReport> learn(MultiDataSet batch) {
        return learn(batch.getFeatures(), batch.getFeaturesMaskArrays());
    }

    private List<PretrainReport> learn(INDArray[] features, INDArray @Nullable [] masks) {
        return inTurn(() -> run.learn(features, masks)).stream()
                .map(PretrainReport::new)
                .toList();
    }

    /**
     * {@return a new network of the same kind, which later batches do not change} Its weights are an average over about
     * the last hundred steps. Layers above that are not PSD layers, such as a classifier, are as they were given.
     */
    public Model snapshot() {
        return inTurn(run::snapshot);
    }

    /** {@return how many batches it has learnt from, also before any restart} */
    public long batches() {
        return inTurn(run::batches);
    }

    /**
     * Saves the whole state, and replaces the file only once that is complete.
     *
     * @throws IOException if the file cannot be written
     */
    public void save(Path file) throws IOException {
        inTurn(() -> {
            run.save(file);
            return file;
        });
    }

    private <T, E extends Throwable> T inTurn(FailableSupplier<T, E> work) throws E {
        turn.lock();
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return work.get();
        } finally {
            turn.unlock();
        }
    }
}
