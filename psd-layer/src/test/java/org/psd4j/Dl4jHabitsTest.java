package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.sparseData;

import java.util.List;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.ui.model.stats.StatsListener;
import org.deeplearning4j.ui.model.stats.api.StatsReport;
import org.deeplearning4j.ui.model.stats.api.StatsType;
import org.deeplearning4j.ui.model.storage.InMemoryStatsStorage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Pooling;

/** What DL4J's users do with any layer. */
class Dl4jHabitsTest {
    @Test
    void anInPlaceLayerLeavesASkipConnectionAlone() {
        ComputationGraph graph = new ComputationGraph(defaults()
                .graphBuilder()
                .addInputs("in")
                .addLayer("p", new PsdLayer.Builder().nOut(6).build(), "in")
                .addLayer("relu", new ActivationLayer(Activation.RELU), "p")
                .addLayer("dense", new DenseLayer.Builder().nOut(6).build(), "relu")
                .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "p", "dense")
                .addLayer("out", softmax(2), "sum")
                .setOutputs("out")
                .setInputTypes(InputType.feedForward(12))
                .build());
        graph.init();
        INDArray y = sparseData(5);
        INDArray p = PsdCoder.of(graph, "p").predictCodes(y);
        INDArray expected = p.add(Transforms.sigmoid(Transforms.relu(p, true).mmul(graph.getParam("dense_W"))));

        assertClose(PsdModel.builder(graph, Preprocessing.none(12)).build().features(y), expected, 1e-6);
    }

    @ParameterizedTest
    @CsvSource({"11, 1", "1, 13", "11, 13"})
    void aMaskShrinksAsItDoesInStockLayers(int height, int width) {
        INDArray images = gaussian(1, 3, 1, 11, 13);
        INDArray mask = Nd4j.ones(3, 1, height, width);
        mask.get(
                        NDArrayIndex.point(1),
                        NDArrayIndex.all(),
                        NDArrayIndex.interval(height / 2, height),
                        NDArrayIndex.interval(width / 2, width))
                .assign(0);
        MultiLayerNetwork ours = network(
                InputType.convolutional(11, 13, 1),
                new ConvPsdLayer.Builder(3).nOut(4).pooling(Pooling.max(2)).build(),
                new GlobalPoolingLayer(PoolingType.SUM));
        INDArray maps = ours.feedForward(images).get(1);
        // A pooled position sees four rows and columns of the image, from twice its own place on.
        INDArray kept = Nd4j.ones(3, 1, 4, 5);
        for (int cell = 0; cell < 20; cell++) {
            boolean hidden = 2 * (cell / 5) >= height / 2 && 2 * (cell % 5) >= width / 2;
            kept.putScalar(20 + cell, hidden ? 0 : 1);
        }

        assertClose(ours.output(images, false, mask, null), maps.mul(kept).sum(2, 3), 1e-6);
    }

    @Test
    void aPyramidRefusesAMaskThatItWouldIgnore() {
        MultiLayerNetwork network = network(InputType.convolutional(4, 4, 1), PyramidPoolingLayer.max(2));

        assertThatThrownBy(() -> network.output(
                        gaussian(1, 1, 1, 4, 4), false, Nd4j.ones(1, 1, 1, 4).putScalar(3, 0), null))
                .hasMessageContaining("masked positions");
    }

    @Test
    void nOutReplaceDrawsTheFiltersByItsScheme() {
        MultiLayerNetwork network = network(
                InputType.feedForward(12), new PsdLayer.Builder().nOut(6).build(), softmax(2));
        ComputationGraph graph = new TransferLearning.GraphBuilder(network.toComputationGraph())
                .fineTuneConfiguration(new FineTuneConfiguration.Builder().build())
                .nOutReplace("0", 5, WeightInit.ONES)
                .build();
        MultiLayerNetwork list = new TransferLearning.Builder(network)
                .nOutReplace(0, 5, WeightInit.ONES)
                .build();

        assertClose(list.getParam("0_W"), Nd4j.ones(12, 5), 0);
        assertClose(graph.getParam("0_W"), Nd4j.ones(12, 5), 0);
    }

    @Test
    void aTimeDistributedLayerLearnsFromEveryStep() {
        INDArray rows = sparseData(640);
        MultiLayerNetwork wrapped = network(
                InputType.recurrent(12),
                new TimeDistributed(new PsdLayer.Builder().nOut(8).build()));
        MultiLayerNetwork plain = dense(12, new PsdLayer.Builder().nOut(8));

        PsdPretrainer.builder()
                .build()
                .pretrain(wrapped, batches(rows.reshape(80, 8, 12).permute(0, 2, 1), 8));
        PsdPretrainer.builder().build().pretrain(plain, batches(rows, 64));

        assertClose(wrapped.params().ravel(), plain.params().ravel(), 1e-6);
    }

    @Test
    void oneLayersLearningRateCanChangeAfterFit() {
        MultiLayerNetwork network = network(
                defaults().updater(new Adam(0.01)),
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(6).build(),
                new DenseLayer.Builder().nOut(4).build(),
                softmax(2));
        DataSet batch = new DataSet(sparseData(8), oneHot(DataType.FLOAT, 8, 2));
        network.fit(batch);

        network.setLearningRate(1, 0);
        INDArray before = network.params().dup();
        INDArray stock = network.getLayer(1).params().dup();
        network.fit(batch);

        assertThat(network.getLayer(1).params()).isEqualTo(stock);
        assertThat(network.params()).isNotEqualTo(before);
    }

    @Test
    void theTrainingUiGetsScoresAndUpdates() {
        InMemoryStatsStorage storage = new InMemoryStatsStorage();
        MultiLayerNetwork network = network(
                InputType.feedForward(12), new PsdLayer.Builder().nOut(6).build(), softmax(2));
        network.setListeners(new StatsListener(storage, 1, "run"));

        pretrain(network, sparseData(128), 2);

        List<StatsReport> reports = storage.getAllUpdatesAfter("run", StatsListener.TYPE_ID, 0).stream()
                .map(StatsReport.class::cast)
                .toList();
        assertThat(reports).isNotEmpty().allSatisfy(report -> {
            assertThat(report.encode()).isNotEmpty();
            assertThat(report.getScore()).isPositive();
            assertThat(report.getMeanMagnitudes(StatsType.Updates).get("0_W")).isPositive();
        });
        assertThat(network.gradient()).isNull();
    }

    @Test
    void aReconstructionCanHaveItsPatchMeansBack() {
        INDArray images = gaussian(1, 2, 1, 6, 7).addi(50);
        PsdCoder coder = PsdCoder.of(
                network(
                        InputType.convolutional(6, 7, 1),
                        new ConvPsdLayer.Builder(2)
                                .nOut(12)
                                .lambda(1e-4)
                                .removePatchMean(true)
                                .build()),
                0);

        assertClose(coder.reconstruct(coder.exactCodes(images), images), images, 1e-3);
    }
}
