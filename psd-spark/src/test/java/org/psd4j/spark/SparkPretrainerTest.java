package org.psd4j.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.spark.LocalSpark.SPARK;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.constraint.BaseConstraint;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PretrainListener;
import org.psd4j.PretrainReport;
import org.psd4j.PretrainResult;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.spark.internal.SparkCluster;
import org.psd4j.zoo.internal.Stacks;

@EnabledForJreRange(max = JRE.JAVA_21, disabledReason = "Spark 3.5 does not run on later JDKs")
class SparkPretrainerTest {
    private static final int WIDTH = 24;
    private static final AtomicInteger FAILURES = new AtomicInteger();

    /** Batches of 128 noisy mixtures of 3 of 32 atoms. */
    private static List<DataSet> mixtures(int batches, long seed) {
        Random atomSource = new Random(0);
        double[][] atoms = new double[32][];
        Arrays.setAll(
                atoms,
                atom -> DoubleStream.generate(atomSource::nextGaussian)
                        .limit(WIDTH)
                        .toArray());
        Random random = new Random(seed);
        return Stream.generate(() -> {
                    double[][] rows = new double[128][];
                    for (int row = 0; row < rows.length; row++) {
                        rows[row] = DoubleStream.generate(() -> 0.1 * random.nextGaussian())
                                .limit(WIDTH)
                                .toArray();
                        for (int active = 0; active < 3; active++) {
                            Vectors.addScaled(rows[row], random.nextGaussian(), atoms[random.nextInt(atoms.length)]);
                        }
                    }
                    return new DataSet(Nd4j.createFromArray(rows).castTo(DataType.FLOAT), null);
                })
                .limit(batches)
                .toList();
    }

    private static MultiLayerNetwork network(PsdLayer.Builder layer) {
        return Stacks.of(1, new int[] {WIDTH}, layer.nOut(32).build());
    }

    private static MultiLayerNetwork twoLayers() {
        return Stacks.of(
                1,
                new int[] {WIDTH},
                new PsdLayer.Builder().nOut(32).density(0.2).build(),
                new PsdLayer.Builder().nOut(8).build());
    }

    private static SparkPretrainer onSpark(int epochs, int workers) {
        return SparkPretrainer.of(PsdPretrainer.builder().epochs(epochs).build())
                .workers(workers);
    }

    /** Equation 4 at its minimum, from the public coder alone. */
    private static double heldOutLoss(MultiLayerNetwork network) {
        INDArray y =
                Nd4j.vstack(mixtures(40, 2).stream().map(DataSet::getFeatures).toList());
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray z = coder.optimalCodes(y);
        return (y.squaredDistance(coder.reconstruct(z))
                        + coder.lambda() * z.norm1Number().doubleValue()
                        + z.squaredDistance(coder.predictCodes(y)))
                / y.rows();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 16})
    void twiceThePassesComeWithinTwoPercentOfOneMachine(int partitions) {
        List<DataSet> data = mixtures(400, 1);
        MultiLayerNetwork local = network(new PsdLayer.Builder().lambda(2));
        MultiLayerNetwork distributed = local.clone();
        double untrained = heldOutLoss(local);
        PsdPretrainer.builder().epochs(4).build().pretrain(local, new ExistingDataSetIterator(data));
        onSpark(8, partitions).pretrain(distributed, SPARK.parallelize(data, partitions));

        assertThat(heldOutLoss(local)).isLessThan(0.7 * untrained);
        assertThat(heldOutLoss(distributed)).isLessThan(1.02 * heldOutLoss(local));
        assertThat(PsdCoder.of(distributed, 0)
                        .dictionary()
                        .norm2(0)
                        .sub(1)
                        .amaxNumber()
                        .doubleValue())
                .isLessThan(1e-5);
    }

    @Test
    void aMapOfGroupsLearnsAsOnOneMachine() {
        List<DataSet> data = mixtures(60, 1);
        MultiLayerNetwork local = network(
                new PsdLayer.Builder().lambda(2).groups(Groups.torus(4, 8)).maxIterations(10));
        MultiLayerNetwork distributed = local.clone();
        double alone = PsdPretrainer.builder()
                .epochs(3)
                .build()
                .pretrain(local, new ExistingDataSetIterator(data))
                .layers()
                .get(0)
                .loss();
        assertThat(onSpark(6, 2)
                        .pretrain(distributed, SPARK.parallelize(data, 2))
                        .layers()
                        .get(0)
                        .loss())
                .isLessThan(1.02 * alone);
    }

    @Test
    void runningSumsAreAveragedLikeAnyOptimisersState() {
        List<DataSet> data = mixtures(100, 1);
        MultiLayerNetwork local = network(new PsdLayer.Builder().lambda(2));
        MultiLayerNetwork distributed = local.clone();
        PsdPretrainer.builder().epochs(3).runningSums().build().pretrain(local, new ExistingDataSetIterator(data));
        SparkPretrainer.of(PsdPretrainer.builder().epochs(6).runningSums().build())
                .workers(2)
                .pretrain(distributed, SPARK.parallelize(data, 2));
        assertThat(heldOutLoss(distributed)).isLessThan(1.02 * heldOutLoss(local));
    }

    @Test
    void allWorkersLearnUnderTheWhiteningOfOneMachine() {
        List<DataSet> data = mixtures(60, 1);
        MultiLayerNetwork local = network(new PsdLayer.Builder().lambda(2).whiten(true));
        MultiLayerNetwork distributed = local.clone();
        PretrainResult alone =
                PsdPretrainer.builder().epochs(3).build().pretrain(local, new ExistingDataSetIterator(data));
        PretrainResult together = onSpark(6, 2).pretrain(distributed, SPARK.parallelize(data, 2));

        assertThat(distributed.getParam("0_whitening").distance2(local.getParam("0_whitening")))
                .isLessThan(1e-3);
        assertThat(together.layers().get(0).loss())
                .isLessThan(1.05 * alone.layers().get(0).loss());
    }

    @Test
    void emptyAndUnevenPartitionsGiveTheSameBitsAndMeetTheDensity() {
        List<DataSet> data = mixtures(60, 1);
        MultiLayerNetwork even = twoLayers();
        MultiLayerNetwork uneven = twoLayers();
        PretrainResult result = onSpark(3, 3).pretrain(even, SPARK.parallelize(data, 3));
        onSpark(3, 3)
                .pretrain(
                        uneven,
                        SPARK.parallelize(data.subList(59, 60), 5).union(SPARK.parallelize(data.subList(0, 59), 1)));
        assertThat(uneven.params().toFloatVector()).isEqualTo(even.params().toFloatVector());
        assertThat(result.layers()).extracting(PretrainReport::samples).containsExactly(60 * 128L, 60 * 128L);
        assertThat(result.layers().get(0).density()).isBetween(0.18, 0.22);
    }

    /** Changes nothing, but makes the first attempt of each task fail a few steps into a round. */
    public static final class FailOnce extends BaseConstraint {
        private static final long serialVersionUID = 1;

        @Override
        public void applyConstraint(org.deeplearning4j.nn.api.Layer layer, int iteration, int epoch) {
            if (iteration % 5 == 0) {
                failOnFirstAttempt();
            }
        }

        @Override
        public void apply(INDArray parameter) {}

        @Override
        public BaseConstraint clone() {
            return this;
        }
    }

    private static void failOnFirstAttempt() {
        if (TaskContext.get().attemptNumber() == 0 && FAILURES.getAndDecrement() > 0) {
            throw new IllegalStateException("A failure that the test asked for");
        }
    }

    @Test
    void tasksThatFailOnceGiveTheSameModel() {
        JavaRDD<DataSet> data = SPARK.parallelize(mixtures(60, 1), 2).map(batch -> {
            failOnFirstAttempt();
            return batch;
        });
        List<float[]> results = new ArrayList<>();
        for (int failures : new int[] {0, 12}) {
            FAILURES.set(failures);
            MultiLayerNetwork network = network(new PsdLayer.Builder().constrainWeights(new FailOnce()));
            onSpark(2, 10).pretrain(network, data);
            assertThat(FAILURES).hasValueLessThan(0); // four while reading, and the rest in the middle of rounds
            results.add(network.params().toFloatVector());
        }
        assertThat(results.get(1)).isEqualTo(results.get(0));
    }

    @Test
    void aBrokenRunResumesToTheSameBitsAndRefusesOtherData(@TempDir Path folder) {
        JavaRDD<DataSet> data = SPARK.parallelize(mixtures(60, 1), 2);
        MultiLayerNetwork unbroken = twoLayers();
        onSpark(3, 2).pretrain(unbroken, data);

        AtomicInteger rounds = new AtomicInteger();
        SparkPretrainer resuming = SparkPretrainer.of(PsdPretrainer.builder()
                        .epochs(3)
                        .checkpoint(folder.resolve("run"), Duration.ofHours(1))
                        .resume(true)
                        .listener(new PretrainListener() {
                            @Override
                            public void onStep(PretrainReport report) {
                                if (rounds.incrementAndGet() == 5) {
                                    throw new IllegalStateException("The driver is lost");
                                }
                            }
                        })
                        .build())
                .workers(2);
        assertThatThrownBy(() -> resuming.pretrain(twoLayers(), data)).hasMessageContaining("lost");
        assertThatThrownBy(() -> resuming.pretrain(twoLayers(), SPARK.parallelize(mixtures(60, 3))))
                .hasMessageContaining("other data");
        MultiLayerNetwork resumed = twoLayers();
        resuming.pretrain(resumed, data);
        assertThat(resumed.params().toFloatVector()).isEqualTo(unbroken.params().toFloatVector());
        assertThat(rounds).as("six rounds, one of them twice").hasValue(7);
    }

    @Test
    void theDriverRestartsAUnitThatNoWorkerUses() {
        List<DataSet> data = mixtures(60, 1);
        data.forEach(batch -> batch.getFeatures().getColumn(0).assign(0));
        MultiLayerNetwork network = network(new PsdLayer.Builder().lambda(1));
        for (String key : List.of("0_W", "0_dictionary")) {
            network.getParam(key).getRow(0).assign(0);
            network.getParam(key).getColumn(0).assign(0);
            network.getParam(key).putScalar(0, 0, 1);
        }
        assertThat(onSpark(3, 2)
                        .pretrain(network, SPARK.parallelize(data, 2))
                        .layers()
                        .get(0)
                        .deadUnits())
                .isZero();
        assertThat(PsdCoder.of(network, 0).dictionary().getDouble(0, 0)).isBetween(-0.1, 0.1);
    }

    @Test
    void aGraphWithTwoInputsIsPretrainedInDoubles() {
        ComputationGraph graph = new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .graphBuilder()
                .addInputs("left", "right")
                .setInputTypes(InputType.feedForward(WIDTH), InputType.feedForward(WIDTH))
                .addLayer("both", new PsdLayer.Builder().nOut(32).build(), "left", "right")
                .setOutputs("both")
                .validateOutputLayerConfig(false)
                .build());
        JavaRDD<MultiDataSet> data = SPARK.parallelize(mixtures(30, 1), 2)
                .map(batch -> new MultiDataSet(
                        new INDArray[] {batch.getFeatures(), batch.getFeatures().neg()}, null));
        assertThat(onSpark(3, 2).pretrainMultiInput(graph, data).layers().get(0).explainedVariance())
                .isGreaterThan(0.7);
        INDArray atoms = PsdCoder.of(graph, "both").dictionary();
        INDArray halves = atoms.reshape('c', 2, WIDTH * 32);
        assertThat(Transforms.cosineSim(halves.getRow(0), halves.getRow(1))).isLessThan(-0.9);
    }

    @Test
    void aDoubleNetworkKeepsEveryBitOfItsSamples() {
        // In floats, these samples would all be the same.
        List<DataSet> data = mixtures(4, 1).stream()
                .map(batch -> new DataSet(
                        batch.getFeatures().castTo(DataType.DOUBLE).addi(1e10).reshape(128, 1, 4, 6), null))
                .toList();
        MultiLayerNetwork network = Stacks.of(
                new NeuralNetConfiguration.Builder().seed(1).dataType(DataType.DOUBLE),
                new int[] {1, 4, 6},
                List.of(new ConvPsdLayer.Builder(4, 6)
                        .nOut(8)
                        .removePatchMean(true)
                        .build()));

        SparkPretrainer.of(PsdPretrainer.builder().epochs(1).sampleSize(512).build())
                .pretrain(network, SPARK.parallelize(data));

        assertThat(network.getParam("0_scale").getDouble(0)).isBetween(1.4, 2.0);
    }

    @Test
    void theDatasChecksumIsThatOfReleasedCheckpoints() {
        INDArray[] batch = {
            Nd4j.createFromArray(new float[][] {{1, 2, 3}}), Nd4j.createFromArray(new float[][] {{4, 5}})
        };

        assertThat(new SparkCluster(SPARK.parallelize(List.<INDArray[]>of(batch)), 1).checksum())
                .isEqualTo(6985792031725418278L);
    }

    @ParameterizedTest
    @EnumSource(names = {"THRESHOLD", "TOP_K"})
    void encodersWithExactZerosLearnInRounds(Encoder encoder) {
        MultiLayerNetwork network =
                network(new PsdLayer.Builder().encoder(encoder).active(4).rounds(2));

        PretrainResult result = onSpark(12, 2).pretrain(network, SPARK.parallelize(mixtures(100, 1), 2));

        assertThat(result.layers().get(0).explainedVariance()).isGreaterThan(0.85);
        assertThat(result.layers().get(0).density()).isBetween(0.11, 0.14);
    }

    @Test
    void badDataIsNamed() {
        assertThatThrownBy(() -> onSpark(1, 2).pretrain(twoLayers(), SPARK.emptyRDD()))
                .hasMessageContaining("the RDD is empty");
        List<DataSet> data = mixtures(2, 1);
        data.get(1).getFeatures().putScalar(3, Float.NaN);
        assertThatThrownBy(() -> onSpark(1, 2).pretrain(twoLayers(), SPARK.parallelize(data)))
                .hasMessageContaining("NaN or infinity");
    }
}
