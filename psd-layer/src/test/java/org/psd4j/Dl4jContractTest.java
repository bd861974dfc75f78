package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.values;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.constraint.MaxNormConstraint;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.updater.UpdaterCreator;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** What a DL4J user expects of any layer. */
class Dl4jContractTest {
    private static final InputType IMAGES = InputType.convolutional(9, 8, 2);
    private final INDArray images = gaussian(1, 6, 2, 9, 8);
    private final INDArray labels = oneHot(DataType.FLOAT, 6, 3);

    private MultiLayerNetwork stack() {
        MultiLayerNetwork network = network(
                defaults().updater(new Adam(1e-2)).l2(1e-3),
                IMAGES,
                new ContrastNormalizationLayer(3),
                new ConvPsdLayer.Builder(3, 2)
                        .nOut(4)
                        .removePatchMean(true)
                        .rectifier(Rectifier.SPLIT)
                        .contrastNormalization(3)
                        .pooling(Pooling.max(2).stride(1))
                        .trainOnCrops(4)
                        .build(),
                PyramidPoolingLayer.average(1, 2).withUnitLevels(),
                new PowerNormalizationLayer(),
                new PsdLayer.Builder()
                        .nOut(5)
                        .lambda(0.1)
                        .alpha(Double.POSITIVE_INFINITY)
                        .encoder(Encoder.SHRINKAGE)
                        .build(),
                new LengthNormalizationLayer(),
                softmax(3));
        PsdPretrainer.builder().epochs(2).sampleSize(12).build().pretrain(network, batches(images, 6));
        return network;
    }

    @Test
    void configurationsSurviveJsonAndYaml() {
        MultiLayerConfiguration conf = stack().getLayerWiseConfigurations();
        assertThat(MultiLayerConfiguration.fromJson(conf.toJson())).isEqualTo(conf);
        assertThat(MultiLayerConfiguration.fromYaml(conf.toYaml())).isEqualTo(conf);
    }

    @Test
    void savedClonedAndConvertedNetworksGiveTheSameOutput(@TempDir Path folder) throws IOException {
        MultiLayerNetwork network = stack();
        network.fit(images, labels);
        ModelSerializer.writeModel(network, folder.resolve("net.zip").toFile(), true);
        INDArray expected = network.output(images);
        MultiLayerNetwork restored = ModelSerializer.restoreMultiLayerNetwork(
                folder.resolve("net.zip").toFile());
        assertThat(values(restored.output(images))).isEqualTo(values(expected));
        assertThat(PsdCoder.of(restored, 1).lambda())
                .isEqualTo(PsdCoder.of(network, 1).lambda());
        assertThat(values(network.clone().output(images))).isEqualTo(values(expected));
        assertThat(values(network.getLayer(4).params()))
                .isEqualTo(values(((PsdRuntime) network.getLayer(4)).clone().params()));
        assertClose(network.convertDataType(DataType.DOUBLE).output(images), expected, 1e-3);
        assertClose(network.toComputationGraph().outputSingle(images), expected, 1e-6);
        assertThat(network.summary(IMAGES)).contains("dictionary:{2,2,3,2}", "dictionary:{20,5}");
        assertThat(network.getLayerWiseConfigurations().getMemoryReport(IMAGES).toString())
                .contains("ConvPsdLayer");
    }

    @Test
    void halfPrecisionPretrainsAndRuns() {
        MultiLayerNetwork network = network(
                defaults().dataType(DataType.HALF),
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(8).build());
        pretrain(network, sparseData(256), 2);
        assertClose(
                network.output(sparseData(4)),
                network.convertDataType(DataType.FLOAT).output(sparseData(4)),
                5e-3);
    }

    @Test
    void supervisedFitLowersTheLossAndLeavesTheDictionaryAlone() {
        MultiLayerNetwork network = stack();
        Supplier<List<double[]>> fixed = () -> Stream.of("1_dictionary", "1_lambda", "1_scale", "4_dictionary")
                .map(key -> values(network.getParam(key)))
                .toList();
        List<double[]> before = fixed.get();
        double loss = network.score(new DataSet(images, labels));
        assertThat(PsdCoder.of(network, 1).isFineTuned()).isFalse();
        IntStream.range(0, 30).forEach(step -> network.fit(images, labels));
        assertThat(network.score(new DataSet(images, labels))).isLessThan(0.8 * loss);
        assertThat(fixed.get()).containsExactlyElementsOf(before);
        assertThat(PsdCoder.of(network.clone(), 1).isFineTuned()).isTrue();
    }

    @Test
    void transferLearningFreezesAndResizes() {
        MultiLayerNetwork source = stack();
        MultiLayerNetwork network = new TransferLearning.Builder(source)
                .fineTuneConfiguration(new FineTuneConfiguration.Builder()
                        .updater(new Sgd(0.1))
                        .build())
                .setFeatureExtractor(1)
                .nOutReplace(6, 2, WeightInit.XAVIER)
                .build();
        network.fit(images, oneHot(DataType.FLOAT, 6, 2));
        assertThat(values(network.getLayer(1).params()))
                .isEqualTo(values(source.getLayer(1).params()));
        assertThat(values(network.getParam("4_W"))).isNotEqualTo(values(source.getParam("4_W")));

        MultiLayerNetwork small = network(
                IMAGES,
                new ConvPsdLayer.Builder(3, 3).nOut(4).build(),
                new ConvPsdLayer.Builder(2, 2).nOut(3).build());
        MultiLayerNetwork wider = new TransferLearning.Builder(small)
                .nOutReplace(0, 6, WeightInit.XAVIER)
                .build();
        assertThat(wider.output(images).shape()).containsExactly(6, 3, 6, 5);
        assertClose(PsdCoder.of(wider, 0).dictionary().norm2(0), Nd4j.ones(6), 1e-5);
    }

    @Test
    void bothFrozenWrappersAreSkippedByThePretrainerAndByFit() {
        Supplier<PsdLayer> layer = () -> new PsdLayer.Builder().nIn(12).nOut(12).build();
        MultiLayerNetwork network = network(
                InputType.feedForward(12),
                new FrozenLayer(layer.get()),
                new FrozenLayerWithBackprop(layer.get()),
                layer.get(),
                softmax(2));
        Supplier<double[]> frozen = () -> values(Nd4j.toFlattened(
                network.getLayer(0).params(), network.getLayer(1).params()));
        double[] before = frozen.get();
        assertThat(pretrain(network, sparseData(64), 1).layers())
                .extracting(PretrainReport::layer)
                .containsExactly("layer2");
        network.fit(sparseData(8), oneHot(DataType.FLOAT, 8, 2));
        assertThat(frozen.get()).isEqualTo(before);
        assertThat(PsdCoder.of(network, 1).dictionary().shape()).containsExactly(12, 12);
    }

    @Test
    void stockPretrainingWorksForAFirstLayerAndInAGraph() {
        MultiLayerNetwork list = network(
                defaults().updater(new Adam(1e-2)),
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(20).lambda(0.3).build(),
                softmax(2));
        CollectScoresListener scores = new CollectScoresListener(1);
        list.setListeners(scores, new PerformanceListener(1));
        list.pretrain(batches(sparseData(640), 64), 8);
        assertThat(scores.getListScore().getDouble(79))
                .isLessThan(0.8 * scores.getListScore().getDouble(0));

        ComputationGraph graph = network(
                        IMAGES,
                        new ConvPsdLayer.Builder(3, 3).nOut(2).build(),
                        new PsdLayer.Builder().nOut(4).build(),
                        softmax(3))
                .toComputationGraph();
        double inputScale =
                graph.feedForward(images, false).get("0").norm2Number().doubleValue() / Math.sqrt(6 * 2 * 7 * 6);
        graph.pretrainLayer("1", new ListDataSetIterator<>(List.of(new DataSet(images, labels))));
        assertThat(graph.getParam("1_scale").getDouble(0)).isCloseTo(inputScale, withinPercentage(0.01));
    }

    @Test
    void stockPretrainingOfAListsUpperLayerIsRefusedEvenWhenTheWidthsMatch() {
        MultiLayerNetwork network = network(
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(12).build(),
                new PsdLayer.Builder().nOut(12).build());
        double[] before = values(network.params());
        assertThatThrownBy(() -> network.pretrainLayer(1, sparseData(8))).hasMessageContaining("PsdPretrainer");
        assertThat(values(network.params())).isEqualTo(before);
    }

    @Test
    void dropoutAndWeightNoiseActInSupervisedTrainingOnly() {
        MultiLayerNetwork plain = dense(12, new PsdLayer.Builder().nOut(8));
        pretrain(plain, sparseData(128), 1);
        for (PsdLayer.Builder layer : List.of(
                new PsdLayer.Builder().dropOut(0.5), new PsdLayer.Builder().weightNoise(new DropConnect(0.5)))) {
            MultiLayerNetwork noisy = dense(12, layer.nOut(8));
            pretrain(noisy, sparseData(128), 1);
            assertThat(values(noisy.output(sparseData(4)))).isEqualTo(values(plain.output(sparseData(4))));
            assertThat(values(noisy.output(sparseData(4), true))).isNotEqualTo(values(plain.output(sparseData(4))));
        }
    }

    @Test
    void constraintsAndInitialisersReachThePredictorOnly() {
        MultiLayerNetwork network = dense(
                12,
                new PsdLayer.Builder()
                        .nOut(8)
                        .biasInit(0.25)
                        .weightInit(WeightInit.ONES)
                        .constrainWeights(new MaxNormConstraint(0.5, 0)));
        assertThat(values(network.getParam("0_W"))).containsOnly(1);
        assertThat(values(network.getParam("0_b"))).containsOnly(0.25);
        pretrain(network, sparseData(128), 1);
        assertThat(network.getParam("0_W").norm2(0).maxNumber().doubleValue()).isLessThan(0.501);
        assertClose(network.getParam("0_dictionary").norm2(0), Nd4j.ones(8), 1e-5);
    }

    /** On input of unit scale, the layer's own step must be the one that DL4J's updater would take. */
    @ParameterizedTest
    @EnumSource(GradientNormalization.class)
    void aPretrainingStepHonoursUpdatersRegularisationAndNormalisation(GradientNormalization normalization) {
        MultiLayerNetwork network = roughened(network(
                defaults()
                        .dataType(DataType.DOUBLE)
                        .updater(new Nesterovs(0.05))
                        .biasUpdater(new Sgd(0.3))
                        .gradientNormalization(normalization)
                        .gradientNormalizationThreshold(0.2),
                InputType.feedForward(5),
                new PsdLayer.Builder()
                        .nOut(4)
                        .lambda(0.3)
                        .tolerance(1e-12)
                        .maxIterations(1000)
                        .weightDecay(0.5)
                        .l1Bias(0.2)
                        .build()));
        INDArray y = Transforms.sign(gaussian(DataType.DOUBLE, 1, 6, 5));
        MultiLayerNetwork reference = network.clone();
        reference.initGradientsView();
        Layer layer = reference.getLayer(0);
        layer.setInput(y, LayerWorkspaceMgr.noWorkspaces());
        layer.computeGradientAndScore(LayerWorkspaceMgr.noWorkspaces());
        UpdaterCreator.getUpdater(layer).update(layer, layer.gradient(), 0, 0, 6, LayerWorkspaceMgr.noWorkspaces());
        network.pretrainLayer(0, y);
        for (String key : List.of("W", "b", "gain")) {
            assertClose(
                    network.getParam("0_" + key),
                    layer.getParam(key).sub(layer.gradient().getGradientFor(key)),
                    1e-9);
        }
    }
}
