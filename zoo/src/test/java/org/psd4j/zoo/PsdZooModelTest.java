package org.psd4j.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.PretrainedType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.PsdCoder;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;

class PsdZooModelTest {

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"ANOMALY", "MULTI_PATH"})
    void everyClassifyingArchitectureTakesTheUsersSizeAndClassesAndFineTunes(Architecture architecture) {
        boolean signal = architecture == Architecture.SIGNAL;
        MultiLayerNetwork network = PsdZooModel.builder(architecture)
                .inputShape(signal ? new int[] {2, 60} : new int[] {2, 52, 60})
                .classes(3)
                .units(8)
                .updater(new Adam(1e-3))
                .build()
                .init();
        INDArray images = Nd4j.rand(DataType.FLOAT, signal ? new long[] {3, 2, 60} : new long[] {3, 2, 52, 60})
                .muli(255);
        Layer first = network.getLayer("stage1");
        INDArray before = first.getParam("W").dup();
        network.fit(images, Nd4j.eye(3));
        assertThat(network.output(images).sum(1).toDoubleVector())
                .containsExactly(new double[] {1, 1, 1}, within(1e-5));
        assertThat(first.getParam("W").distance1(before)).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void theMultiPathGraphFineTunesEveryPath(int channels) {
        PsdZooModel zoo = PsdZooModel.builder(Architecture.MULTI_PATH)
                .inputShape(channels, 65, 70)
                .classes(3)
                .units(8)
                .updater(new Adam(1e-3))
                .build();
        assertThatThrownBy(zoo::init).hasMessageContaining("initGraph()");
        ComputationGraph graph = zoo.initGraph();
        ComputationGraph before = graph.clone();
        Nd4j.getRandom().setSeed(1);
        graph.fit(new DataSet(Nd4j.rand(DataType.FLOAT, 3, channels, 65, 70).muli(255), Nd4j.eye(3)));
        assertThat(graph.paramTable().keySet())
                .filteredOn(key -> key.endsWith("1_W"))
                .hasSize(channels == 1 ? 3 : 4)
                .allSatisfy(key -> assertThat(graph.getParam(key).distance1(before.getParam(key)))
                        .isPositive());
    }

    @ParameterizedTest
    @EnumSource(Pretrained.class)
    void pretrainedWeightsLoadIntoANetworkOfAnotherSize(Pretrained weights) throws IOException {
        PsdModel saved = weights.load();
        int channels = saved.preprocessing().shape()[0];
        PsdZooModel zoo = PsdZooModel.builder(weights.architecture())
                .inputShape(channels, 66, 71)
                .classes(4)
                .build();
        Model network = zoo.initPretrained();
        assertThat(zoo.pretrainedAvailable(PretrainedType.IMAGENET)).isTrue();
        assertThat(network).isInstanceOf(zoo.modelType());
        String first = weights.architecture().isGraph() ? "colour1" : "stage1";
        assertThat(PsdCoder.of(network, first).dictionary())
                .isEqualTo(PsdCoder.of(saved.network(), first).dictionary());
        assertThat(output(network, Nd4j.rand(DataType.FLOAT, 1, channels, 66, 71))
                        .shape())
                .containsExactly(1, 4);
    }

    @ParameterizedTest
    @EnumSource(Pretrained.class)
    void settingsOfTrainingLeaveThePretrainedFeaturesAsSaved(Pretrained weights) throws IOException {
        PsdModel saved = weights.load();
        int[] shape = saved.preprocessing().shape();
        Model network = PsdZooModel.builder(weights.architecture())
                .classes(saved.classNames().size())
                .lambda(0.3)
                .alpha(2)
                .updater(new Adam(1e-3))
                .seed(7)
                .build()
                .initPretrained();
        INDArray image =
                Nd4j.rand(DataType.FLOAT, 1, shape[0], shape[1], shape[2]).muli(255);
        assertThat(output(network, image)).isEqualTo(output(saved.network(), image));
    }

    @Test
    void aPretrainedGraphHasTheSameFeaturesUnderAClassifier() throws IOException {
        PsdModel saved = Pretrained.NATURAL_MULTI_PATH.load();
        Model graph =
                PsdZooModel.builder(Architecture.MULTI_PATH).classes(2).build().initPretrained();
        PsdModel model = PsdModel.builder(graph, saved.preprocessing())
                .classNames(List.of("a", "b"))
                .build();
        INDArray image = Nd4j.rand(DataType.FLOAT, 1, 3, 143, 143).muli(255);
        assertThat(model.features(image)).isEqualTo(saved.features(image));
    }

    private static INDArray output(Model network, INDArray input) {
        return network instanceof ComputationGraph graph
                ? graph.outputSingle(input)
                : ((MultiLayerNetwork) network).output(input);
    }

    @Test
    void pretrainedWeightsAreRefusedWhereTheyWouldComputeSomethingElse() {
        Map<String, PsdZooModel.Builder> changes = Map.of(
                "encoder = \"SHRINKAGE\"",
                        PsdZooModel.builder(Architecture.SMALL_IMAGE).encoder(Encoder.TANH),
                "encoder = \"TANH\"",
                        PsdZooModel.builder(Architecture.ONE_STAGE).encoder(Encoder.SHRINKAGE),
                "nout = 256", PsdZooModel.builder(Architecture.SMALL_IMAGE).units(100),
                "kernelSize = [7,7]",
                        PsdZooModel.builder(Architecture.SMALL_IMAGE).kernel(5),
                "nin = 1", PsdZooModel.builder(Architecture.SMALL_IMAGE).inputShape(3, 28, 28));
        changes.forEach(
                (cause, changed) -> assertThatThrownBy(() -> changed.build().initPretrained())
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining(cause));
    }

    @Test
    void theMnistModelReadsADrawnOneAndSeven() throws IOException {
        INDArray digits = Nd4j.zeros(2, 1, 28, 28);
        for (int y = 5; y < 23; y++) {
            for (int thickness = 0; thickness < 3; thickness++) {
                digits.putScalar(0, 0, y, 13 + thickness, 255);
                digits.putScalar(1, 0, y + 2, 19 - (y - 5) / 2 + thickness, 255);
                digits.putScalar(1, 0, 7 + thickness, Math.min(y + 2, 20), 255);
            }
        }
        assertThat(Pretrained.MNIST.load().predict(digits)).containsExactly("1", "7");
    }

    @ParameterizedTest
    @EnumSource(Architecture.class)
    void everySettingChangesTheNetworkOrIsRefused(Architecture architecture) {
        List<BiFunction<PsdZooModel.Builder, Integer, PsdZooModel.Builder>> settings = List.of(
                (model, n) -> model.units(40 * n),
                (model, n) -> model.kernel(2 + n),
                (model, n) -> model.lambda(n),
                (model, n) -> model.density(0.25 * n),
                (model, n) -> model.active(n),
                (model, n) -> model.alpha(n),
                (model, n) -> model.encoder(Encoder.values()[n]),
                (model, n) -> model.rounds(n),
                (model, n) -> model.nonNegative(n == 1));
        for (int setting = 0; setting < settings.size(); setting++) {
            Optional<String> first = jsonOf(settings.get(setting).apply(PsdZooModel.builder(architecture), 1));
            Optional<String> second = jsonOf(settings.get(setting).apply(PsdZooModel.builder(architecture), 2));
            assertThat(first.isEmpty() || !first.equals(second))
                    .as("setting %d", setting)
                    .isTrue();
        }
    }

    @Test
    void aRefusalNamesTheSettingAndTheArchitecture() {
        assertThatThrownBy(() -> PsdZooModel.builder(Architecture.DENSE)
                        .kernel(5)
                        .build()
                        .init())
                .hasMessageContainingAll("dense", "`kernel(...)`");
    }

    /** Returns the network's JSON, or nothing if the settings are refused. */
    private static Optional<String> jsonOf(PsdZooModel.Builder builder) {
        try {
            PsdZooModel model = builder.build();
            return Optional.of(
                    model.modelType() == ComputationGraph.class
                            ? model.graphConf().toJson()
                            : model.conf().toJson());
        } catch (IllegalArgumentException refused) {
            return Optional.empty();
        }
    }
}
