package org.psd4j.spark.internal;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.psd4j.spi.Cluster;
import scala.Function1;
import scala.Tuple2;

/**
 * A layer's samples, cached with one block in each partition.
 *
 * @param sampler what the executors need to draw a lost partition again
 */
record SparkBlocks(JavaRDD<byte[]> samples, List<Integer> filled, Broadcast<byte[]> sampler) implements Cluster.Blocks {
    /** No JVM, the driver included, holds more results than this. */
    private static final int FAN_IN = 8;

    @Override
    public <R extends Serializable> R run(List<Integer> blocks, Cluster.Task<R> task) {
        Broadcast<byte[]> shared =
                JavaSparkContext.fromSparkContext(samples.context()).broadcast(Wire.pack(task));
        try {
            JavaPairRDD<Integer, byte[]> results = JavaPairRDD.fromJavaRDD(only(blocks)
                    .mapPartitionsWithIndex(
                            (worker, block) -> List.of(new Tuple2<>(
                                            worker,
                                            Wire.pack(Wire.<Cluster.Task<R>>unpack(shared.value())
                                                    .run(block))))
                                    .iterator(),
                            true));
            // Spark's own treeAggregate merges in the order that tasks finish, which would change the bits.
            for (int count = blocks.size(); count > FAN_IN; ) {
                count = (count - 1) / FAN_IN + 1;
                results = results.groupBy(result -> result._1() / FAN_IN, count)
                        .mapValues(group -> Wire.pack(merge(Wire.<Cluster.Task<R>>unpack(shared.value()), group)));
            }
            return merge(task, results.collect());
        } finally {
            shared.destroy(false);
        }
    }

    @Override
    public void close() {
        samples.unpersist(false);
        sampler.unpersist(false);
    }

    /** The given partitions, in ascending order, with no task for any other. */
    private JavaRDD<byte[]> only(List<Integer> partitions) {
        Set<Integer> chosen = Set.copyOf(partitions);
        return JavaRDD.fromRDD(
                PartitionPruningRDD.create(samples.rdd(), (Function1<Object, Object> & Serializable) chosen::contains),
                samples.classTag());
    }

    private static <R extends Serializable> R merge(Cluster.Task<R> task, Iterable<Tuple2<Integer, byte[]>> numbered) {
        Map<Integer, R> ordered = new TreeMap<>();
        numbered.forEach(result -> ordered.put(result._1(), Wire.unpack(result._2())));
        return task.merge(List.copyOf(ordered.values()));
    }
}
