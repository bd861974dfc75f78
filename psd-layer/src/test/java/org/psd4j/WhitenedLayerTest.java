package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.assertOptimal;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.onPath;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.values;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.solver.SparseSolver;

/** Layers that whiten their samples, normalise their patches, or both. */
class WhitenedLayerTest {
    private static final InputType IMAGES = InputType.convolutional(8, 9, 3);

    /** Sparse mixtures, seen through a badly conditioned sensor with an offset. */
    private final INDArray rows = sparseData(2000)
            .mulRowVector(Nd4j.createFromArray(30f, 20, 10, 10, 8, 8, 5, 5, 3, 3, 2, 2))
            .addi(100);

    private final INDArray images = gaussian(3, 40, 3, 8, 9).cumsum(3).muli(20).addi(128);

    private static PsdLayer.Builder whitened() {
        return new PsdLayer.Builder().nOut(20).encoder(Encoder.SHRINKAGE).whiten(true);
    }

    private static ConvPsdLayer.Builder normalized() {
        return new ConvPsdLayer.Builder(3).nOut(12).normalizePatches(true);
    }

    private static INDArray square(MultiLayerNetwork network, String key, int side) {
        return network.getLayer(0).getParam(key).reshape(side, side);
    }

    private INDArray whitenedRows(MultiLayerNetwork network) {
        return rows.subRowVector(rows.mean(0)).mmul(square(network, "whitening", 12));
    }

    private void assertWhitensRows(MultiLayerNetwork network, double tolerance) {
        assertWhitensRows(network, 0.1, tolerance);
    }

    /** Z·(Σ + ε)·Z is the mean variance times the identity, where ε is the floor's share of that variance. */
    private void assertWhitensRows(MultiLayerNetwork network, double floor, double tolerance) {
        INDArray white = whitenedRows(network);
        INDArray whitening = square(network, "whitening", 12);
        double variance = rows.var(false, 0).meanNumber().doubleValue();
        assertClose(
                white.transpose()
                        .mmul(white)
                        .div(2000 * variance)
                        .add(whitening.mmul(whitening).mul(floor)),
                Nd4j.eye(12),
                tolerance);
    }

    @Test
    void theFloorCanBeRaisedAndSurvivesJson() {
        MultiLayerNetwork network = new MultiLayerNetwork(
                MultiLayerConfiguration.fromJson(dense(12, whitened().whiteningFloor(3))
                        .getLayerWiseConfigurations()
                        .toJson()));
        pretrain(network, rows, 1);
        assertWhitensRows(network, 3, 1e-4);
        assertThatThrownBy(whitened().whiteningFloor(0)::build).hasMessageContaining("positive");
        assertThatThrownBy(whitened().whiten(false).whiteningFloor(1)::build).hasMessageContaining("whiten(true)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"vector", "nd4j"})
    void theCoderSolvesInTheWhitenedSpaceAndAnswersInTheUsersUnits(String path) {
        onPath(path, () -> {
            MultiLayerNetwork network = dense(12, whitened().lambda(0.5));
            pretrain(network, rows, 2);
            PsdCoder coder = PsdCoder.of(network, 0);
            INDArray atoms = square(network, "whitening", 12).mmul(coder.dictionary());
            int[] first = IntStream.range(0, 64).toArray();
            INDArray some = rows.getRows(first);
            INDArray codes = coder.exactCodes(some);

            assertWhitensRows(network, 1e-4);
            assertClose(atoms.norm2(0), Nd4j.ones(20), 1e-4);
            for (INDArray exact : List.of(codes, coder.exactCodes(some, SparseSolver.featureSign()))) {
                assertOptimal(atoms, whitenedRows(network).getRows(first), exact, 0.5, 0, exact, 0.02);
            }
            assertClose(coder.reconstruct(codes), some, 0.02);
            assertClose(coder.reconstruct(coder.pursuitCodes(some, 12)), some, 1e-3);
            return network;
        });
    }

    /** In floats, rounding would tip a choice of top-k, and the two runs would part. */
    @ParameterizedTest
    @CsvSource({"SHRINKAGE,1", "THRESHOLD,3", "TOP_K,2"})
    void aWhiteningLayerIsAPlainOneThatLearntFromWhitenedRows(Encoder encoder, int rounds) {
        Function<Boolean, MultiLayerNetwork> fresh = whiten -> network(
                defaults().dataType(DataType.DOUBLE),
                InputType.feedForward(12),
                whitened()
                        .encoder(encoder)
                        .rounds(rounds)
                        .active(4)
                        .whiten(whiten)
                        .build());
        MultiLayerNetwork network = fresh.apply(true);
        MultiLayerNetwork plain = fresh.apply(false);
        INDArray some = rows.get(interval(0, 512)).castTo(DataType.DOUBLE);
        pretrain(network, some, 1);
        INDArray white = some.subRowVector(some.mean(0)).mmul(square(network, "whitening", 12));
        pretrain(plain, white, 1);

        assertClose(network.output(some), plain.output(white), 1e-4);
    }

    @Test
    void dl4jsOwnPretrainingEstimatesTheWhiteningFromItsFirstBatches() {
        MultiLayerNetwork network = dense(12, whitened());
        network.pretrain(batches(rows, 16));

        assertWhitensRows(network, 0.2);
    }

    @Test
    void moreTrainingKeepsTheWhiteningAndAGivenDictionaryIsInTheUsersUnits() {
        MultiLayerNetwork network = dense(12, whitened());
        pretrain(network, rows, 1);
        INDArray dictionary = PsdCoder.of(network, 0).dictionary();
        MultiLayerNetwork regressor = dense(12, whitened().lambda(1));
        PsdPretrainer.builder().predictorOnly(dictionary).build().pretrain(regressor, batches(rows, 500));
        pretrain(network, rows.mul(3), 1);

        assertWhitensRows(network, 1e-4);
        assertClose(PsdCoder.of(regressor, 0).dictionary(), dictionary, 1e-4);
    }

    /** With 40 channels the heap path takes Winograd's way. */
    @ParameterizedTest
    @CsvSource({"vector,3,2,NCHW", "vector,40,1,NCHW", "vector,3,1,NHWC", "nd4j,3,2,NCHW"})
    void patchesAreNormalisedAsAPlainLoopWould(String path, int channels, int stride, CNN2DFormat format) {
        INDArray input = gaussian(1, 2, channels, 16, 17).addi(2);
        boolean last = format == CNN2DFormat.NHWC;
        InputType type = InputType.convolutional(16, 17, channels, format);
        MultiLayerNetwork network =
                roughened(network(type, normalized().stride(stride).padding(1).build()));
        Map<String, INDArray> parameters = network.getLayer(0).paramTable();
        INDArray padded = Nd4j.zeros(2, channels, 18, 19);
        padded.get(all(), all(), interval(1, 17), interval(1, 18)).assign(input);

        INDArray given = last ? input.permute(0, 2, 3, 1) : input;
        INDArray output = onPath(path, () -> network.output(given));
        INDArray maps = last ? output.permute(0, 3, 1, 2) : output;
        for (int[] at : new int[][] {{0, 0}, {3, 5}, {15 / stride, 16 / stride}}) {
            INDArray patch = padded.get(
                            point(1),
                            all(),
                            interval(at[0] * stride, at[0] * stride + 3),
                            interval(at[1] * stride, at[1] * stride + 3))
                    .dup('c')
                    .reshape(-1, 1);
            double divisor = Math.hypot(
                    patch.stdNumber(false).doubleValue(),
                    parameters.get("patchFloor").getDouble(0));
            INDArray sums = parameters
                    .get("W")
                    .reshape(12, -1)
                    .mmul(patch.sub(patch.meanNumber()).div(divisor));
            assertClose(
                    maps.get(point(1), all(), point(at[0]), point(at[1])),
                    Transforms.tanh(sums.reshape(12).add(parameters.get("b"))).mul(parameters.get("gain")),
                    1e-4);
        }
    }

    @ParameterizedTest
    @EnumSource(Encoder.class)
    void normalisedFeaturesAreTheSameAtAnyScaleAndOnBothPaths(Encoder encoder) {
        Supplier<MultiLayerNetwork> fresh = () -> network(
                IMAGES,
                normalized()
                        .whiten(true)
                        .encoder(encoder)
                        .active(3)
                        .pooling(Pooling.average(3))
                        .build());
        MultiLayerNetwork network = fresh.get();
        MultiLayerNetwork rescaled = fresh.get();
        pretrain(network, images, 1);
        pretrain(rescaled, images.div(256), 1);

        assertClose(rescaled.output(images.div(256).add(3)), network.output(images), 1e-3);
        assertClose(onPath("nd4j", () -> network.output(images)), network.output(images), 1e-3);
    }

    @Test
    void imagesAreRebuiltWithTheirOwnMeansAndContrast() {
        MultiLayerNetwork network =
                network(IMAGES, normalized().nOut(60).whiten(true).lambda(0.01).build());
        pretrain(network, images, 1);
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray some = images.get(interval(0, 2));

        assertClose(coder.reconstruct(coder.exactCodes(some), some), some, 0.01);
    }

    @Test
    void aNormalisedSeriesIgnoresItsGainAndTheOffsetOfEachChannel() {
        INDArray series = gaussian(4, 20, 2, 30).cumsum(2);
        MultiLayerNetwork network = network(
                InputType.recurrent(2, 30),
                new Conv1dPsdLayer.Builder(5)
                        .nOut(6)
                        .dilation(2)
                        .whiten(true)
                        .normalizePatches(true)
                        .build());
        pretrain(network, series, 1);
        INDArray louder = series.mul(300).add(Nd4j.createFromArray(50f, -70f).reshape(1, 2, 1));

        assertClose(network.output(louder), network.output(series.mul(100)), 1e-3);
        assertThat(network.output(louder).stdNumber().doubleValue()).isGreaterThan(0.01);
    }

    @Test
    void blankImagesLeaveTheLayerUsable() {
        MultiLayerNetwork network = network(IMAGES, normalized().whiten(true).build());
        INDArray blank = Nd4j.ones(4, 3, 8, 9);
        pretrain(network, blank, 1);

        assertClose(network.output(blank), Nd4j.zeros(4, 12, 6, 7), 1e-5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptedRunResumesToTheSameBits(boolean convolutional, @TempDir Path folder) {
        Supplier<MultiLayerNetwork> fresh =
                () -> convolutional ? network(IMAGES, normalized().whiten(true).build()) : dense(12, whitened());
        DataSetIterator data = batches(convolutional ? images : rows, 500);
        Supplier<PsdPretrainer.Builder> pretrainer = () ->
                PsdPretrainer.builder().epochs(2).sampleSize(512).checkpoint(folder.resolve("run"), Duration.ZERO);
        MultiLayerNetwork unbroken = fresh.get();
        pretrainer.get().build().pretrain(unbroken, data);
        AtomicInteger steps = new AtomicInteger();
        PretrainListener crash = new PretrainListener() {
            @Override
            public void onStep(PretrainReport report) {
                Objects.checkIndex(steps.incrementAndGet(), 3);
            }
        };
        assertThatThrownBy(() -> pretrainer.get().listener(crash).build().pretrain(fresh.get(), data))
                .isInstanceOf(IndexOutOfBoundsException.class);

        MultiLayerNetwork resumed = fresh.get();
        pretrainer.get().resume(true).build().pretrain(resumed, data);
        assertThat(values(resumed.params())).isEqualTo(values(unbroken.params()));
    }

    @Test
    void impossibleCombinationsAreRefusedWhenBuilt() {
        assertThatThrownBy(normalized().trainOnCrops(9)::build).hasMessageContaining("cannot train on crops");
        assertThatThrownBy(new ConvPsdLayer.Builder(3).nOut(2).whiten(true).trainOnCrops(9)::build)
                .hasMessageContaining("cannot train on crops");
        assertThatThrownBy(new Conv1dPsdLayer.Builder(1).nOut(2).normalizePatches(true)::build)
                .hasMessageContaining("nothing left");
        assertThatThrownBy(whitened().nIn(5000)::build).hasMessageContaining("at most 4096 values, but has 5000");
    }
}
