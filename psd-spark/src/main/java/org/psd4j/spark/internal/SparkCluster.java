package org.psd4j.spark.internal;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.spi.Cluster;
import org.psd4j.spi.Features;
import scala.Tuple2;

/** An RDD of batches, as the pretrainer sees a cluster. */
public final class SparkCluster implements Cluster {
    private final JavaRDD<INDArray[]> features;
    private final int workers;
    private long @Nullable [] countAndChecksum;

    public SparkCluster(JavaRDD<INDArray[]> features, int workers) {
        this.features = features;
        this.workers = workers;
    }

    @Override
    public int workers() {
        return workers;
    }

    @Override
    public long inputs() {
        return survey()[0];
    }

    @Override
    public long checksum() {
        return survey()[1];
    }

    /** Each sample's place follows from the seed and its batch's values, not from the user's partitions or retries. */
    @Override
    public Blocks deal(Sampler sampler, int blocks) {
        Broadcast<byte[]> shared =
                JavaSparkContext.fromSparkContext(features.context()).broadcast(Wire.pack(sampler));
        JavaRDD<byte[]> samples = features.mapPartitionsToPair(partition -> {
                    Sampler copy = Wire.unpack(shared.value());
                    return Iterators.flatMap(
                            partition,
                            batch -> copy.draw(batch, hash(batch)).stream()
                                    .map(sample -> new Tuple2<>(sample.key(), sample.values()))
                                    .iterator());
                })
                .repartitionAndSortWithinPartitions(new HashPartitioner(blocks))
                .values()
                .persist(StorageLevel.MEMORY_AND_DISK());
        List<Integer> filled = samples.mapPartitionsWithIndex(
                        (index, block) -> (block.hasNext() ? List.of(index) : List.<Integer>of()).iterator(), true)
                .collect();
        return new SparkBlocks(samples, filled, shared);
    }

    /** Names a batch by its values alone. Checkpoints hold the sum of these, so the function may never change. */
    static long hash(INDArray[] batch) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Arrays.stream(batch).map(Features::bytes).forEach(bytes::writeBytes);
        return MurmurHash3.hash128x64(bytes.toByteArray())[0];
    }

    private long[] survey() {
        if (countAndChecksum == null) {
            countAndChecksum = features.map(batch -> new long[] {batch[0].size(0), hash(batch)})
                    .fold(new long[2], (a, b) -> new long[] {a[0] + b[0], a[1] + b[1]});
        }
        if (countAndChecksum[0] == 0) {
            throw new IllegalArgumentException("There is nothing to pretrain on: the RDD is empty.");
        }
        return countAndChecksum;
    }
}
