package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.onPath;
import static org.psd4j.testing.Fixtures.onThreads;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** What pretraining learns. */
class LearningTest {

    @ParameterizedTest
    @CsvSource({"SHRINKAGE,1", "TANH,0"})
    void aPlantedDictionaryIsRecovered(Encoder encoder, double alpha) {
        INDArray planted = unitColumns(DataType.FLOAT, 3, 37, 53);
        MultiLayerNetwork network = dense(
                37,
                new PsdLayer.Builder().nOut(53).encoder(encoder).alpha(alpha).lambda(0.5));
        pretrain(network, mixtures(planted, 12_800, 3, 4), 8);
        double[] cosines = values(
                Transforms.abs(planted.transpose().mmul(PsdCoder.of(network, 0).dictionary()))
                        .max(1));
        assertThat(Arrays.stream(cosines).filter(cosine -> cosine > 0.95).count())
                .isGreaterThanOrEqualTo(48);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.01, 1, 100, Double.POSITIVE_INFINITY})
    void everyAlphaTrainsAUsefulPredictor(double alpha) {
        INDArray data = sparseData(2560);
        MultiLayerNetwork network =
                dense(12, new PsdLayer.Builder().nOut(20).lambda(0.2).alpha(alpha));
        pretrain(network, data, 8);
        PsdCoder coder = PsdCoder.of(network, 0);
        assertThat(coder.reconstruct(coder.predictCodes(data)).distance2(data))
                .isLessThan(0.5 * data.norm2Number().doubleValue());
        assertClose(coder.dictionary().norm2(0), Nd4j.ones(20), 1e-5);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.2, 0.5})
    void lambdaAdaptsToTheDensity(double density) {
        MultiLayerNetwork network = dense(12, new PsdLayer.Builder().nOut(20).density(density));
        pretrain(network, sparseData(2560), 5);
        double[] codes = values(PsdCoder.of(network, 0).optimalCodes(sparseData(2560)));
        assertThat((double) Arrays.stream(codes).filter(code -> code != 0).count() / codes.length)
                .isCloseTo(density, withinPercentage(10));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-4, 255, 1e6})
    void dataOfAnyScaleLearnsTheSameModelInItsOwnUnits(double scale) {
        INDArray data = sparseData(1280);
        MultiLayerNetwork unit = dense(12, new PsdLayer.Builder().nOut(20));
        MultiLayerNetwork scaled = dense(12, new PsdLayer.Builder().nOut(20));
        PretrainReport expected = pretrain(unit, data, 3).layers().get(0);
        PretrainReport actual = pretrain(scaled, data.mul(scale), 3).layers().get(0);
        assertThat(actual.density()).isCloseTo(0.5 * 12 / 20, within(0.03));
        assertThat(actual.lambda() / scale).isCloseTo(expected.lambda(), withinPercentage(1));
        assertThat(actual.loss() / scale / scale).isCloseTo(expected.loss(), withinPercentage(1));
        assertClose(scaled.output(data.mul(scale)).div(scale), unit.output(data), 0.02);
    }

    @Test
    void theReportedTermsAreThoseOfEquationFour() {
        INDArray y = sparseData(64).mul(30);
        MultiLayerNetwork network = dense(
                12,
                new PsdLayer.Builder()
                        .nOut(20)
                        .lambda(9)
                        .alpha(2)
                        .tolerance(1e-6)
                        .maxIterations(500));
        pretrain(network, y, 20);
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray z = coder.optimalCodes(y);
        PretrainReport report = pretrain(network, y, 1).layers().get(0);
        double error = coder.reconstruct(z).squaredDistance(y);
        INDArray miss = z.sub(coder.predictCodes(y));
        assertThat(report.reconstructionLoss()).isCloseTo(error / 64, withinPercentage(0.1));
        assertThat(report.sparsityLoss()).isCloseTo(9 * z.norm1Number().doubleValue() / 64, withinPercentage(0.1));
        assertThat(report.predictionLoss())
                .isCloseTo(2 * miss.mul(miss).sumNumber().doubleValue() / 64, withinPercentage(0.1));
        assertThat(report.predictorSnr())
                .isCloseTo(
                        10
                                * Math.log10(z.varNumber().doubleValue()
                                        / miss.varNumber().doubleValue()),
                        within(0.01));
        assertThat(report.explainedVariance())
                .isCloseTo(1 - error / y.var(false, 0).sumNumber().doubleValue() / 64, within(1e-3));
    }

    @Test
    void aDeadUnitIsRestarted() {
        INDArray data = Nd4j.hstack(sparseData(2560), Nd4j.zeros(2560, 1));
        MultiLayerNetwork network = dense(13, new PsdLayer.Builder().nOut(10).lambda(0.3));
        for (String key : List.of("0_W", "0_dictionary")) {
            // Unit 0 alone looks at the blank input, and at nothing else.
            network.getParam(key).getRow(12).assign(0);
            IntStream.range(0, 13).forEach(input -> network.getParam(key).putScalar(input, 0, input == 12 ? 1 : 0));
        }
        List<PretrainReport> epochs = new ArrayList<>();
        PsdPretrainer.builder()
                .epochs(3)
                .listener(new PretrainListener() {
                    @Override
                    public void onEpoch(PretrainReport report) {
                        epochs.add(report);
                    }
                })
                .build()
                .pretrain(network, batches(data, 64));
        assertThat(epochs).extracting(PretrainReport::deadUnits).containsExactly(1, 0, 0);
        assertThat(epochs).extracting(PretrainReport::restartedUnits).containsExactly(1, 0, 0);
    }

    /** The activations of language models are like this. The four columns alone hold 96% of the variance. */
    @Test
    void topKRoundsLearnMoreThanAFewColumnsThatDwarfTheRest() {
        INDArray data = gaussian(1, 2560, 16).mmul(gaussian(2, 16, 256));
        IntStream.range(0, 4).forEach(column -> data.getColumn(column).muli(40));
        MultiLayerNetwork network = dense(
                256,
                new PsdLayer.Builder()
                        .nOut(512)
                        .encoder(Encoder.TOP_K)
                        .active(16)
                        .rounds(4)
                        .alpha(Double.POSITIVE_INFINITY));
        PsdPretrainer.builder().epochs(12).build().pretrain(network, batches(data, 128));
        PsdCoder coder = PsdCoder.of(network, 0);
        double error = coder.reconstruct(coder.predictCodes(data)).squaredDistance(data);
        assertThat(1 - error / data.squaredDistance(data.mul(0))).isGreaterThan(0.99);
    }

    @Test
    void theRegressorLearnsTheExactCodesOfASuppliedDictionaryAndLeavesItAlone() {
        INDArray dictionary = unitColumns(DataType.FLOAT, 1, 12, 20);
        INDArray data = sparseData(2560);
        MultiLayerNetwork network =
                dense(12, new PsdLayer.Builder().nOut(20).lambda(0.5).encoder(Encoder.SHRINKAGE));
        PsdPretrainer.builder().epochs(10).predictorOnly(dictionary).build().pretrain(network, batches(data, 64));
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray exact = coder.exactCodes(data);
        assertThat(values(coder.dictionary())).isEqualTo(values(dictionary));
        assertThat(coder.predictCodes(data).distance2(exact))
                .isLessThan(0.5 * exact.norm2Number().doubleValue());
        assertThatThrownBy(() -> PsdPretrainer.builder()
                        .predictorOnly(dictionary.mul(2))
                        .build()
                        .pretrain(network, batches(data, 64)))
                .hasMessageContaining("unit columns");
    }

    @Test
    void aConvolutionalDictionaryRecoversAPlantedKernel() {
        INDArray kernel = unitColumns(DataType.FLOAT, 5, 18, 1);
        MultiLayerNetwork network = network(
                InputType.convolutional(12, 12, 2),
                new ConvPsdLayer.Builder(5, 5)
                        .nOut(4)
                        .lambda(0.5)
                        .encoder(Encoder.SHRINKAGE)
                        .padding(2)
                        .trainOnCrops(8)
                        .build());
        INDArray images = Nd4j.zeros(60, 2, 12, 12);
        Random random = new Random(1);
        for (int stamp = 0; stamp < 240; stamp++) {
            int y = random.nextInt(10);
            int x = random.nextInt(10);
            images.get(
                            NDArrayIndex.point(stamp % 60),
                            NDArrayIndex.all(),
                            NDArrayIndex.interval(y, y + 3),
                            NDArrayIndex.interval(x, x + 3))
                    .addi(kernel.reshape(2, 3, 3).mul(2));
        }

        pretrain(network, images, 2);
        PsdCoder coder = PsdCoder.of(network, 0);
        // A convolutional atom is defined only up to a shift.
        DoubleStream cosines = IntStream.range(0, 9)
                .mapToDouble(shift -> network.getParam("0_dictionary")
                        .get(
                                NDArrayIndex.all(),
                                NDArrayIndex.all(),
                                NDArrayIndex.interval(shift / 3, shift / 3 + 3),
                                NDArrayIndex.interval(shift % 3, shift % 3 + 3))
                        .dup('c')
                        .reshape(4, 18)
                        .mmul(kernel)
                        .amaxNumber()
                        .doubleValue());
        assertThat(cosines.max().orElseThrow()).isGreaterThan(0.98);
        assertThat(coder.reconstruct(coder.exactCodes(images)).distance2(images))
                .isLessThan(0.2 * images.norm2Number().doubleValue());
    }

    @Test
    void aSeedGivesTheSameBitsOnOneThreadAndOnTwo() {
        Supplier<double[]> run = () -> {
            MultiLayerNetwork network = network(
                    InputType.convolutional(14, 14, 3),
                    new ConvPsdLayer.Builder(5, 5)
                            .nOut(70)
                            .rectifier(Rectifier.ABS)
                            .pooling(Pooling.average(4))
                            .build(),
                    new PsdLayer.Builder().nOut(130).build());
            pretrain(network, gaussian(1, 200, 3, 14, 14), 2);
            return values(network.params());
        };
        assertThat(onThreads(1, run)).isEqualTo(onThreads(2, run));
    }

    @Test
    void bothPathsAndDoublesPretrainAlike() {
        Function<DataType, INDArray> run = type -> {
            MultiLayerNetwork network = dense(
                            12,
                            new PsdLayer.Builder()
                                    .nOut(20)
                                    .lambda(0.3)
                                    .tolerance(1e-6)
                                    .updater(new Sgd(0.02)))
                    .convertDataType(type);
            pretrain(network, sparseData(200), 1);
            return network.params();
        };
        INDArray expected = run.apply(DataType.DOUBLE);
        assertClose(onPath("vector", () -> run.apply(DataType.FLOAT)), expected, 1e-4);
        assertClose(onPath("nd4j", () -> run.apply(DataType.FLOAT)), expected, 1e-4);
    }
}
