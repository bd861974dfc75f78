package org.psd4j.spark;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;
import org.psd4j.spark.internal.Iterators;
import org.psd4j.spark.internal.Kryo;
import org.psd4j.spark.internal.SharedModel;
import scala.Tuple2;

/** Computes a model's features on a cluster. */
public final class SparkEncoder {
    /** About 2 MB of input a batch. */
    private static final int BATCH_VALUES = 1 << 19;

    private static final int LARGEST_BATCH = 1024;

    private SparkEncoder() {}

    /**
     * Computes each sample's {@link PsdModel#features(INDArray) features}. The model is broadcast, and each executor
     * loads it once. A sample of the wrong shape fails its task, with its key in the message.
     *
     * @param samples raw input, each of the model's shape or flat, with or without a leading axis of length 1
     * @return each sample's features under its key
     */
    public static <K> JavaPairRDD<K, float[]> encode(PsdModel model, JavaPairRDD<K, INDArray> samples) {
        Kryo.warn(samples.context());
        Broadcast<SharedModel> shared =
                JavaSparkContext.fromSparkContext(samples.context()).broadcast(new SharedModel(model));
        int[] shape = model.preprocessing().shape();
        int batchSize = Math.max(
                1, Math.min(LARGEST_BATCH, BATCH_VALUES / Arrays.stream(shape).reduce(1, Math::multiplyExact)));
        return samples.mapPartitionsToPair(
                partition -> Iterators.flatMap(
                        Iterators.grouped(partition, batchSize),
                        batch -> encode(shared.value().model(), batch)),
                true);
    }

    private static <K> Iterator<Tuple2<K, float[]>> encode(PsdModel model, List<Tuple2<K, INDArray>> batch) {
        int[] shape = model.preprocessing().shape();
        INDArray[] rows = batch.stream().map(sample -> asRow(sample, shape)).toArray(INDArray[]::new);
        float[][] features = model.features(Nd4j.concat(0, rows)).toFloatMatrix();
        return IntStream.range(0, features.length)
                .mapToObj(row -> new Tuple2<>(batch.get(row)._1(), features[row]))
                .iterator();
    }

    private static INDArray asRow(Tuple2<?, INDArray> sample, int[] shape) {
        long[] found = withoutOnes(Arrays.stream(sample._2().shape()));
        long[] expected = withoutOnes(Arrays.stream(shape).asLongStream());
        long width = Arrays.stream(expected).reduce(1, Math::multiplyExact);
        if (!Arrays.equals(found, expected) && !Arrays.equals(found, new long[] {width})) {
            throw new IllegalArgumentException("The model expects one sample of %s for each key, but %s has %s."
                    .formatted(
                            Arrays.toString(shape),
                            sample._1(),
                            Arrays.toString(sample._2().shape())));
        }
        return sample._2().reshape('c', 1, width);
    }

    private static long[] withoutOnes(LongStream shape) {
        return shape.filter(size -> size != 1).toArray();
    }
}
