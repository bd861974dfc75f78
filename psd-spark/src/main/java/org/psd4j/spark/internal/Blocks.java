package org.psd4j.spark.internal;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.storage.StorageLevel;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.collect.Iterators;
import org.nd4j.shade.guava.primitives.Floats;
import org.nd4j.shade.guava.primitives.Ints;
import org.psd4j.internal.coding.Reservoir;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.Draws;
import scala.Function1;
import scala.Tuple2;

/**
 * A layer's samples, shuffled into partitions of about equal size and cached there as batches. Each sample's place
 * follows from the seed and the values that it came from, so nothing depends on the user's partitions or on retries.
 *
 * @param filled the partitions that hold any batch
 * @param network what the executors need to stage a lost partition again
 */
record Blocks(JavaRDD<float[]> batches, int[] filled, Broadcast<byte[]> network) {

    /** DL4J's own Java serialisation of a graph loses its inputs. */
    private record Parcel(boolean graph, String configuration, INDArray parameters) implements Serializable {
        Network open() {
            return Network.restore(graph, configuration, parameters);
        }
    }

    static Blocks stage(JavaRDD<INDArray[]> features, Network network, PsdRuntime layer, Shares shares) {
        Broadcast<byte[]> shared = JavaSparkContext.fromSparkContext(features.context())
                .broadcast(Wire.pack(new Parcel(
                        network.model() instanceof ComputationGraph,
                        network.configuration(),
                        network.model().params())));
        String name = Network.nameOf(layer);
        JavaRDD<float[]> batches = features.mapPartitionsToPair(partition -> {
                    Network copy = Wire.unpack(shared.value(), Parcel.class).open();
                    return Iterators.concat(Iterators.transform(
                            partition,
                            batch -> draw(copy, (PsdRuntime) copy.layer(name), batch, shares.perInput())
                                    .iterator()));
                })
                .repartitionAndSortWithinPartitions(new HashPartitioner(shares.blocks()))
                .values()
                .mapPartitions(rows -> Iterators.transform(
                        Iterators.partition(rows, shares.batchSize()),
                        batch -> Floats.concat(batch.toArray(float[][]::new))))
                .persist(StorageLevel.MEMORY_AND_DISK());
        List<Integer> filled = batches.mapPartitionsWithIndex(
                        (index, block) -> (block.hasNext() ? List.of(index) : List.<Integer>of()).iterator(), true)
                .collect();
        if (filled.isEmpty()) {
            throw new IllegalArgumentException(layer.spec().label() + " drew no samples. Raise sampleSize.");
        }
        return new Blocks(batches, Ints.toArray(filled), shared);
    }

    /** The given partitions, in ascending order, with no task for any other. */
    JavaRDD<float[]> only(List<Integer> partitions) {
        Set<Integer> chosen = Set.copyOf(partitions);
        return JavaRDD.fromRDD(
                PartitionPruningRDD.create(batches.rdd(), (Function1<Object, Object> & Serializable) chosen::contains),
                batches.classTag());
    }

    void release() {
        batches.unpersist(false);
        network.unpersist(false);
    }

    /** Feeds a batch forward, and draws its share of the layer's samples, each under a random key. */
    private static List<Tuple2<Long, float[]>> draw(
            Network network, PsdRuntime layer, INDArray[] features, double perInput) {
        SplittableRandom random = Draws.at(layer.conf().getSeed(), layer.getIndex(), Census.hash(features));
        int wanted = (int) (perInput * (double) features[0].size(0) + random.nextDouble());
        if (wanted == 0) {
            return List.of();
        }
        Reservoir sample = new Reservoir(wanted, random);
        layer.offer(network.inputOf(layer, features), sample, () -> "a batch of the RDD");
        return sample.rows().stream()
                .map(row -> new Tuple2<>(random.nextLong(), row))
                .toList();
    }
}
