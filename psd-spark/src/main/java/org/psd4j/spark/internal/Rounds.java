package org.psd4j.spark.internal;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.nd4j.shade.guava.collect.Lists;
import org.psd4j.internal.coding.Pace;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.pretrain.Feed;
import org.psd4j.spi.Draws;
import scala.Tuple2;

/** One layer's training as rounds: broadcast the layer, let each worker train a copy on one block, take the mean. */
record Rounds(PsdRuntime layer, Blocks blocks, int workers) implements Feed {
    /** No JVM, the driver included, holds more copies of a layer than this. */
    private static final int FAN_IN = 8;

    @Override
    public OptionalLong stepsPerEpoch() {
        return OptionalLong.of((blocks.filled().length - 1) / workers + 1);
    }

    @Override
    public Iterator<Step> epoch(int epoch) {
        List<Integer> order = Arrays.stream(Draws.permutation(
                        blocks.filled().length, Draws.at(layer.conf().getSeed(), layer.getIndex(), -2, epoch)))
                .mapToObj(place -> blocks.filled()[place])
                .toList();
        return Lists.partition(order, workers).stream()
                .<Step>map(round -> (trainer, pace, name) -> round(round, trainer, pace, name.get()))
                .iterator();
    }

    @Override
    public void close() {
        blocks.release();
    }

    /**
     * One worker goes first. From a random start, copies would settle on different atoms, whose mean is no atom, and
     * would each measure their own input scale.
     */
    private Statistics round(List<Integer> round, LayerTrainer trainer, Pace pace, String name) {
        Statistics total = layer.spec().noStatistics();
        for (int from = 0, to; from < round.size(); from = to) {
            boolean started =
                    trainer.state().steps() > 0 && layer.parameters().read().calibrated();
            to = started ? round.size() : from + 1;
            Replica mean = train(round.subList(from, to), Assignment.of(layer, trainer, pace, name));
            mean.replace(layer, trainer, pace);
            total.add(mean.statistics());
        }
        return total;
    }

    private Replica train(List<Integer> partitions, Assignment assignment) {
        Broadcast<byte[]> shared =
                JavaSparkContext.fromSparkContext(blocks.batches().context()).broadcast(Wire.pack(assignment));
        try {
            JavaPairRDD<Integer, byte[]> replicas = JavaPairRDD.fromJavaRDD(blocks.only(partitions)
                    .mapPartitionsWithIndex(
                            (worker, batches) -> List.of(new Tuple2<>(
                                            worker,
                                            Wire.pack(Wire.unpack(shared.value(), Assignment.class)
                                                    .carryOut(batches))))
                                    .iterator(),
                            true));
            // Spark's own treeAggregate sums in the order that tasks finish, which would change the bits.
            for (int count = partitions.size(); count > FAN_IN; ) {
                count = (count - 1) / FAN_IN + 1;
                replicas = replicas.groupBy(replica -> replica._1() / FAN_IN, count)
                        .mapValues(group -> Wire.pack(mean(group)));
            }
            return mean(replicas.collect());
        } finally {
            shared.destroy(false);
        }
    }

    private static Replica mean(Iterable<Tuple2<Integer, byte[]>> numbered) {
        Map<Integer, Replica> ordered = new TreeMap<>();
        numbered.forEach(replica -> ordered.put(replica._1(), Wire.unpack(replica._2(), Replica.class)));
        return Replica.mean(List.copyOf(ordered.values()));
    }
}
