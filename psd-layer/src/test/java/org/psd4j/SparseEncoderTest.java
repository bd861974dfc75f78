package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.onPath;
import static org.psd4j.testing.Fixtures.onThreads;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.options.Encoder;
import org.psd4j.solver.SparseSolver;

/** The encoders that give exact zeros. */
class SparseEncoderTest {
    private static PsdLayer.Builder topK(int active) {
        return new PsdLayer.Builder().nOut(20).encoder(Encoder.TOP_K).active(active);
    }

    private static PsdLayer.Builder threshold() {
        return new PsdLayer.Builder().nOut(20).encoder(Encoder.THRESHOLD);
    }

    @ParameterizedTest
    @CsvSource({
        "TOP_K,1,false,vector",
        "TOP_K,3,false,vector",
        "TOP_K,2,true,nd4j",
        "TOP_K,3,true,vector",
        "THRESHOLD,1,false,vector",
        "THRESHOLD,3,true,vector",
        "THRESHOLD,2,false,nd4j"
    })
    void theForwardPassIsThePlainLoop(Encoder encoder, int rounds, boolean nonNegative, String path) {
        MultiLayerNetwork network =
                roughened(dense(12, topK(5).encoder(encoder).rounds(rounds).nonNegative(nonNegative)));
        INDArray y = sparseData(9);
        double[][] expected = Arrays.stream(y.toDoubleMatrix())
                .map(row -> plainCode(network.getLayer(0).paramTable(), row, rounds, nonNegative))
                .toArray(double[][]::new);

        assertClose(onPath(path, () -> network.output(y)), Nd4j.createFromArray(expected), 1e-5);
        assertClose(
                onPath(path, () -> PsdCoder.of(network, 0).sparseCodes(y).toDense()),
                Nd4j.createFromArray(expected),
                1e-5);
    }

    private static double[] plainCode(Map<String, INDArray> p, double[] y, int rounds, boolean nonNegative) {
        double[] z = new double[20];
        List<Integer> chosen = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            double[] step = new double[20];
            for (int unit = 0; unit < 20; unit++) {
                double sum = p.get("b").getDouble(unit);
                for (int i = 0; i < y.length; i++) {
                    double residual =
                            y[i] - Vectors.dot(p.get("dictionary").getRow(i).toDoubleVector(), z);
                    sum += p.get("W").getDouble(i, unit) * residual;
                }
                step[unit] = sum
                        * (round == 0
                                ? p.get("gain").getDouble(unit)
                                : p.get("roundGain").getDouble((round - 1) * 20L + unit));
            }
            IntStream.range(0, 20)
                    .filter(unit -> !chosen.contains(unit))
                    .boxed()
                    .sorted(Comparator.comparingDouble(unit -> nonNegative ? -step[unit] : -Math.abs(step[unit])))
                    .limit(p.containsKey("threshold") ? 20 : 5 * (round + 1) / rounds - chosen.size())
                    .toList()
                    .forEach(chosen::add);
            for (int unit : chosen) {
                double threshold =
                        p.containsKey("threshold") ? Math.abs(p.get("threshold").getDouble(round * 20L + unit)) : 0;
                double value = z[unit] + step[unit];
                z[unit] = nonNegative
                        ? Math.max(0, value - threshold)
                        : Math.signum(value) * Math.max(0, Math.abs(value) - threshold);
            }
        }
        return z;
    }

    @Test
    void aCodeHasExactlyKUnitsWhateverItsBatchAndThreads() {
        MultiLayerNetwork network = dense(12, topK(4).rounds(2));
        INDArray y = sparseData(700);
        SparseCodes all = PsdCoder.of(network, 0).sparseCodes(y);
        SparseCodes one = onThreads(1, () -> PsdCoder.of(network, 0).sparseCodes(y.getRows(699)));

        assertThat(all.nonZeros()).isEqualTo(4 * 700);
        assertThat(one.indices(0)).isEqualTo(all.indices(699)).isSorted();
        assertThat(one.values(0)).isEqualTo(all.values(699));
    }

    static Stream<PsdLayer.Builder> learners() {
        return Stream.of(
                topK(3).rounds(3),
                topK(3).alpha(0).rounds(3),
                topK(3).rounds(3).alpha(Double.POSITIVE_INFINITY),
                topK(3).rounds(3).updater(new RmsProp(3e-3)),
                topK(3).nOut(40).rounds(3).nonNegative(true),
                threshold().active(4).rounds(4).alpha(0),
                threshold().lambda(700).rounds(4).alpha(Double.POSITIVE_INFINITY),
                threshold().nOut(40).active(4).rounds(4).nonNegative(true));
    }

    @ParameterizedTest
    @MethodSource("learners")
    void pretrainingFindsThePlantedAtoms(PsdLayer.Builder layer) {
        MultiLayerNetwork network = dense(12, layer);

        assertThat(pretrain(network, sparseData(3200).mul(1000), 30).warnings()).isEmpty();

        INDArray cosines = unitColumns(DataType.FLOAT, 1, 12, 20)
                .transpose()
                .mmul(PsdCoder.of(network, 0).dictionary());

        boolean topK = PsdCoder.of(network, 0).active().isPresent();
        assertThat(cosines.amax(1).meanNumber().doubleValue()).isGreaterThan(topK ? 0.96 : 0.92);
        assertThat(PsdCoder.of(network, 0)
                        .sparseCodes(sparseData(100).mul(1000))
                        .nonZeros())
                .isBetween(250L, 500L);
    }

    @Test
    void aSmoothEncoderCanBeNonNegativeToo() {
        MultiLayerNetwork network = dense(
                12,
                new PsdLayer.Builder()
                        .nOut(40)
                        .encoder(Encoder.SHRINKAGE)
                        .density(0.1)
                        .nonNegative(true));
        INDArray y = sparseData(1280);

        assertThat(pretrain(network, y, 15).layers().get(0).explainedVariance()).isGreaterThan(0.6);

        PsdCoder coder = PsdCoder.of(network, 0);
        for (INDArray codes : List.of(
                network.output(y),
                coder.optimalCodes(y),
                coder.exactCodes(y),
                coder.exactCodes(y, SparseSolver.featureSign()))) {
            assertThat(codes.minNumber().doubleValue()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"vector", "nd4j"})
    void aRefitLeavesAResidualAtRightAnglesToItsAtoms(String path) {
        INDArray y = sparseData(30);
        PsdCoder coder = onPath(path, () -> PsdCoder.of(dense(12, topK(5)), 0));
        SparseCodes predicted = coder.sparseCodes(y);

        SparseCodes refitted = coder.refit(predicted, y);

        INDArray correlations = y.sub(coder.reconstruct(refitted)).mmul(coder.dictionary());
        assertThat(correlations
                        .mul(Transforms.sign(predicted.toDense()))
                        .amaxNumber()
                        .doubleValue())
                .isLessThan(1e-4);
        assertThat(refitted.indices(7)).isEqualTo(predicted.indices(7));
        assertClose(coder.refitCodes(y), refitted.toDense(), 0);
        assertClose(coder.reconstruct(refitted), coder.reconstruct(refitted.toDense()), 1e-6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pursuitAgreesWithTheGramSolver(boolean nonNegative) {
        INDArray y = gaussian(3, 30, 12);
        PsdCoder coder = PsdCoder.of(dense(12, topK(3).nonNegative(nonNegative)), 0);

        assertClose(coder.pursuitCodes(y, 3).toDense(), coder.exactCodes(y, SparseSolver.matchingPursuit(3)), 1e-4);
        assertClose(coder.exactCodes(y), coder.pursuitCodes(y, 3).toDense(), 0);
    }

    @Test
    void moreActiveUnitsThanInputsStillRefit() {
        INDArray y = gaussian(3, 30, 3);
        PsdCoder coder = PsdCoder.of(dense(3, topK(8)), 0);

        assertClose(coder.reconstruct(coder.refitCodes(y)), y, 1e-3);
    }

    @Test
    void everyPositionOfAnImageKeepsKUnits() {
        MultiLayerNetwork network = network(
                InputType.convolutional(8, 8, 2),
                new ConvPsdLayer.Builder(3)
                        .nOut(10)
                        .encoder(Encoder.TOP_K)
                        .active(4)
                        .rounds(2)
                        .removePatchMean(true)
                        .build());
        INDArray images = gaussian(1, 20, 2, 8, 8);
        pretrain(network, images, 2);

        INDArray maps = network.output(images);

        assertClose(
                Transforms.abs(Transforms.sign(maps)).sum(1),
                Nd4j.ones(20, 6, 6).mul(4),
                0);
        assertClose(
                PsdCoder.of(network, 0).sparseCodes(images).toDense(),
                maps.permute(0, 2, 3, 1).dup('c').reshape(720, 10),
                0);
        assertClose(network.output(images.add(3)), maps, 1e-4);
    }

    @Test
    void theLargestValuesAreKept() {
        SparseCodes codes = SparseCodes.of(Nd4j.createFromArray(new float[][] {{1, -3, 0, 2, -2}, {0, 0, 0, 0, 0}}))
                .largest(2);

        assertThat(codes.toDense(0)).containsExactly(0, -3, 0, 2, 0);
        assertThat(codes.indices(1)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"THRESHOLD", "TOP_K"})
    void aRunResumesToTheSameBits(Encoder encoder, @TempDir Path folder) {
        Supplier<MultiLayerNetwork> fresh =
                () -> dense(12, topK(4).encoder(encoder).rounds(2));
        PsdPretrainer.Builder pretrainer = PsdPretrainer.builder().epochs(3);
        MultiLayerNetwork unbroken = fresh.get();
        pretrainer.build().pretrain(unbroken, batches(sparseData(300), 64));
        AtomicInteger steps = new AtomicInteger();
        pretrainer.checkpoint(folder.resolve("run"), Duration.ZERO).resume(true).listener(new PretrainListener() {
            @Override
            public void onStep(PretrainReport report) {
                assertThat(steps.incrementAndGet()).isNotEqualTo(10);
            }
        });
        assertThatThrownBy(() -> pretrainer.build().pretrain(fresh.get(), batches(sparseData(300), 64)))
                .isInstanceOf(AssertionError.class);

        MultiLayerNetwork resumed = fresh.get();
        pretrainer.build().pretrain(resumed, batches(sparseData(300), 64));

        assertThat(values(resumed.params())).isEqualTo(values(unbroken.params()));
        assertThat(steps).hasValue(16);
    }

    @Test
    void fineTuningMovesTheThresholdsAndLeavesTheDictionary() {
        MultiLayerNetwork network = network(
                defaults().updater(new Adam(0.01)),
                InputType.feedForward(12),
                threshold().rounds(2).build(),
                softmax(2));
        MultiLayerNetwork before = network.clone();

        network.fit(new DataSet(gaussian(1, 8, 12).mul(5), oneHot(DataType.FLOAT, 8, 2)));

        assertThat(network.getParam("0_dictionary")).isEqualTo(before.getParam("0_dictionary"));
        assertThat(network.getParam("0_threshold")).isNotEqualTo(before.getParam("0_threshold"));
        assertThat(network.getParam("0_roundGain")).isNotEqualTo(before.getParam("0_roundGain"));
    }

    @Test
    void impossibleSettingsAreRefusedInBuild() {
        Map.<String, BasePsdLayer.Builder<?>>of(
                        "from 1 to its 20 units", topK(21),
                        "the number of units to keep", threshold().encoder(Encoder.TOP_K),
                        "cannot apply", threshold().encoder(Encoder.TOP_K).lambda(1),
                        "rounds only with", new PsdLayer.Builder().nOut(4).rounds(2),
                        "too many for 3 active", topK(3).rounds(4),
                        "at least 1 round", threshold().rounds(0),
                        "cannot train on crops",
                                new ConvPsdLayer.Builder(3)
                                        .nOut(4)
                                        .encoder(Encoder.TOP_K)
                                        .active(2)
                                        .trainOnCrops(9))
                .forEach((cause, layer) -> assertThatThrownBy(layer::build)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(cause));
    }
}
