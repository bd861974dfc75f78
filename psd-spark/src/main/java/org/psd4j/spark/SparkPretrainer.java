package org.psd4j.spark;

import java.util.Optional;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.psd4j.PretrainResult;
import org.psd4j.PsdPretrainer;
import org.psd4j.spark.internal.Kryo;
import org.psd4j.spark.internal.SparkCluster;
import org.psd4j.spi.Features;

/**
 * Runs a {@link PsdPretrainer} on a cluster. Workers take many steps apart, and their copies of the layer are then
 * averaged. The pretrainer's listeners hear of each such round as of one step, and its checkpoint is written after
 * each.
 *
 * <pre>{@code
 * SparkPretrainer.of(PsdPretrainer.builder().epochs(10).build()).pretrain(net, rdd);
 * }</pre>
 *
 * <p>For a given number of workers, the result does not depend on how the data is partitioned, or on tasks that fail
 * and are retried. The data is read once to count it, and once more for each layer.
 */
public final class SparkPretrainer {
    private final PsdPretrainer pretrainer;
    private final @Nullable Integer workers;

    private SparkPretrainer(PsdPretrainer pretrainer, @Nullable Integer workers) {
        this.pretrainer = pretrainer;
        this.workers = workers;
    }

    /** {@return a Spark pretrainer with this pretrainer's settings and listeners} */
    public static SparkPretrainer of(PsdPretrainer pretrainer) {
        return new SparkPretrainer(pretrainer, null);
    }

    /**
     * Sets how many tasks make a round. The default is Spark's default parallelism.
     *
     * @return a new pretrainer
     * @throws IllegalArgumentException if the count is below 1
     */
    public SparkPretrainer workers(int workers) {
        if (workers < 1) {
            throw new IllegalArgumentException("workers must be at least 1, but got " + workers + ".");
        }
        return new SparkPretrainer(pretrainer, workers);
    }

    /**
     * Pretrains a {@code MultiLayerNetwork} or a {@code ComputationGraph} in place. Labels are ignored.
     *
     * @param data batches whose features are shaped as the network's input
     * @return each layer's last report, and any warnings
     * @throws IllegalStateException if the checkpoint is of another run, or the job fails under Kryo with no
     *     registrator
     */
    public PretrainResult pretrain(Model network, JavaRDD<DataSet> data) {
        return run(network, data.map(batch -> Features.of(batch)));
    }

    /**
     * As {@link #pretrain}, for a graph with several inputs.
     *
     * @return each layer's last report, and any warnings
     */
    public PretrainResult pretrainMultiInput(Model network, JavaRDD<? extends MultiDataSet> data) {
        return run(network, data.map(batch -> Features.of(batch)));
    }

    private PretrainResult run(Model network, JavaRDD<INDArray[]> features) {
        int tasks = workers != null ? workers : features.context().defaultParallelism();
        try {
            return pretrainer.pretrain(network, new SparkCluster(features, tasks));
        } catch (Exception e) { // Scala throws SparkException without declaring it
            Optional<String> advice = Kryo.advice(features.context());
            if (e instanceof SparkException && advice.isPresent()) {
                throw new IllegalStateException(advice.get() + " The job failed with: " + e.getMessage(), e);
            }
            throw e;
        }
    }
}
