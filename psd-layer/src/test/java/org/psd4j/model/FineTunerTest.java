package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;

class FineTunerTest {
    /** The class is the sign of one column in ten, which three random units cannot see until they are tuned. */
    private static DataSet data(int count, double scale, long seed) {
        INDArray rows = Nd4j.randn(seed, new long[] {count, 10});
        INDArray positive = rows.getColumn(0, true).gt(0).castTo(DataType.FLOAT);
        return new DataSet(rows.mul(scale), Nd4j.hstack(positive, positive.rsub(1)));
    }

    private static DataSetIterator batches(DataSet data) {
        return new ExistingDataSetIterator(data.batchBy(50));
    }

    private static MultiLayerNetwork pretrained(double scale) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Sgd(0.1))
                .list(
                        new PsdLayer.Builder().nIn(10).nOut(3).build(),
                        new OutputLayer.Builder()
                                .nIn(3)
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build())
                .build());
        net.init();
        PsdPretrainer.builder().epochs(3).build().pretrain(net, batches(data(500, scale, 1)));
        return net;
    }

    private static double accuracy(INDArray scores, DataSet data) {
        return 100
                * scores.argMax(1)
                        .eq(data.getLabels().argMax(1))
                        .castTo(DataType.FLOAT)
                        .meanNumber()
                        .doubleValue();
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-3, 1, 255})
    void tuningPaysInAnyUnitsAndLeavesTheRestAlone(double scale) {
        MultiLayerNetwork net = pretrained(scale);
        INDArray dictionary = net.getParam("0_dictionary").dup();
        String configuration = net.getLayerWiseConfigurations().toJson();
        FineTuner.Result result = FineTuner.defaults().fit(net, batches(data(400, scale, 2)));
        DataSet test = data(500, scale, 3);
        assertThat(result.frozenAccuracy()).isLessThan(85);
        assertThat(accuracy(net.output(test.getFeatures()), test)).isGreaterThan(93);
        assertThat(net.getParam("0_dictionary")).isEqualTo(dictionary);
        assertThat(net.getLayerWiseConfigurations().toJson()).isEqualTo(configuration);
    }

    @Test
    void aGraphIsTunedAndStopsAtItsLimit() {
        ComputationGraph graph = pretrained(1).toComputationGraph();
        DataSet validation = data(100, 1, 3);
        FineTuner.Result result =
                FineTuner.defaults().maxEpochs(5).fit(graph, batches(data(200, 1, 2)), batches(validation));
        assertThat(result.accuracy()).isGreaterThan(result.frozenAccuracy());
        assertThat(result.epochs()).isEqualTo(5);
        assertThat(accuracy(graph.outputSingle(validation.getFeatures()), validation))
                .isCloseTo(result.accuracy(), within(1e-3));
    }

    @Test
    void tuningThatHurtsIsUndone() {
        MultiLayerNetwork net = pretrained(1);
        INDArray filters = net.getParam("0_W").dup();
        DataSet opposite = data(200, 1, 2);
        opposite.getLabels().rsubi(1);
        assertThat(FineTuner.defaults()
                        .fit(net, batches(data(200, 1, 2)), batches(opposite))
                        .epochs())
                .isZero();
        assertThat(net.getParam("0_W")).isEqualTo(filters);
    }

    @Test
    void aFrozenLayerStays() {
        MultiLayerNetwork net = new TransferLearning.Builder(pretrained(1))
                .setFeatureExtractor(0)
                .build();
        INDArray before = net.getLayer(0).params().dup();
        FineTuner.defaults().fit(net, batches(data(200, 1, 2)));
        assertThat(net.getLayer(0).params()).isEqualTo(before);
    }

    @Test
    void mistakesAreNamed() {
        MultiLayerNetwork headless =
                new TransferLearning.Builder(pretrained(1)).removeOutputLayer().build();
        assertThatThrownBy(() -> FineTuner.defaults().fit(headless, batches(data(50, 1, 2))))
                .hasMessageContaining("softmax");
        DataSet unlabelled = new DataSet(Nd4j.ones(4, 10), null);
        assertThatThrownBy(
                        () -> FineTuner.defaults().fit(pretrained(1), new ExistingDataSetIterator(List.of(unlabelled))))
                .hasMessageContaining("one-hot");
        assertThatThrownBy(() -> FineTuner.defaults().rate(0)).hasMessageContaining("rate");
    }
}
