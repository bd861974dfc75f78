package org.psd4j.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PretrainListener;
import org.psd4j.PretrainReport;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.zoo.internal.Stacks;

/** A benchmark for spark-submit, not a test: the time and bytes of rounds of one step and of a hundred. */
public final class RoundCost extends SparkListener {
    private static final int WORKERS = 2;
    private static final int BATCH = 128;

    private final AtomicLong broadcast = new AtomicLong();
    private final AtomicLong result = new AtomicLong();

    private long pieces;

    private RoundCost() {}

    public static void main(String[] arguments) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("psd4j round cost"))) {
            RoundCost bytes = new RoundCost();
            spark.sc().addSparkListener(bytes);
            System.out.println(
                    "| Layer | Round of 1 step, ms | Of 100 steps, ms | Broadcast, kB | From a worker, kB |");
            for (int[] size : new int[][] {{81, 64}, {784, 256}, {768, 4096}}) {
                int rounds = size[1] < 1000 ? 40 : 4;
                double empty = millisecondsPerRound(spark, size, 1, 2 * rounds);
                double full = millisecondsPerRound(spark, size, 100, rounds);
                System.out.printf(
                        Locale.ROOT,
                        "| %d to %d | %.0f | %.0f | %d | %d |%n",
                        size[0],
                        size[1],
                        empty,
                        full,
                        bytes.broadcast.getAndSet(0) / 1000,
                        bytes.result.getAndSet(0) / 1000);
            }
        }
    }

    /** Keeps the size of the largest broadcast that the driver has held. */
    @Override
    public void onBlockUpdated(SparkListenerBlockUpdated event) {
        if (event.blockUpdatedInfo().blockManagerId().isDriver()
                && event.blockUpdatedInfo().blockId().isBroadcast()) {
            String name = event.blockUpdatedInfo().blockId().name();
            long size = event.blockUpdatedInfo().memSize();
            pieces = name.endsWith("piece0") ? size : pieces + size;
            broadcast.accumulateAndGet(pieces, Math::max);
        }
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd event) {
        result.accumulateAndGet(event.taskMetrics().resultSize(), Math::max);
    }

    /** The median over the second half of a run, in which each epoch is one round. */
    private static double millisecondsPerRound(JavaSparkContext spark, int[] size, int steps, int rounds) {
        List<Long> ends = new ArrayList<>();
        PsdPretrainer pretrainer = PsdPretrainer.builder()
                .epochs(rounds)
                .batchSize(BATCH)
                .listener(new PretrainListener() {
                    @Override
                    public void onEpoch(PretrainReport report) {
                        ends.add(System.nanoTime());
                    }
                })
                .build();
        JavaRDD<DataSet> data = spark.parallelize(
                        IntStream.range(0, WORKERS * steps).boxed().toList(), WORKERS)
                .map(seed -> new DataSet(Nd4j.randn(seed + 1, new long[] {BATCH, size[0]}), null));
        SparkPretrainer.of(pretrainer)
                .workers(WORKERS)
                .pretrain(
                        Stacks.of(
                                1,
                                new int[] {size[0]},
                                new PsdLayer.Builder().nOut(size[1]).build()),
                        data);
        return IntStream.range(rounds / 2, rounds)
                .mapToDouble(round -> (ends.get(round) - ends.get(round - 1)) / 1e6)
                .sorted()
                .toArray()[rounds / 4];
    }
}
