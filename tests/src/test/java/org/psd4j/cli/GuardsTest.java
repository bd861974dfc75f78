package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.model.Inference;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** A setting either counts everywhere that it should, or is refused. */
class GuardsTest {
    private static final Samples ROWS = Samples.of(Nd4j.randn(1, new long[] {200, 4}));

    @Test
    void anAnomalyModelRefusesWhatItCannotUse() {
        assertThatThrownBy(() -> new Training()
                        .architecture(Architecture.ANOMALY)
                        .batchSize(8)
                        .run(ROWS))
                .hasMessageContaining("batchSize");
        assertThatThrownBy(() -> new Training()
                        .architecture(Architecture.ANOMALY)
                        .adjust(zoo -> zoo.units(2_000_000))
                        .run(ROWS))
                .hasMessageContaining("too few for 2000000");
    }

    @Test
    void otherModelsRefuseTheSettingsOfAlarms() {
        assertThatThrownBy(() -> new Training().calibrate(ROWS).run(ROWS)).hasMessageContaining("calibrate");
        assertThatThrownBy(() -> new Training().smooth(5).run(ROWS)).hasMessageContaining("smooth");
    }

    @Test
    void exactCodesChangeEveryPath() {
        ComputationGraph graph = new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(1)
                .graphBuilder()
                .addInputs("in")
                .setInputTypes(InputType.feedForward(4))
                .addLayer("left", new PsdLayer.Builder().nOut(6).lambda(0.1).build(), "in")
                .addLayer("right", new PsdLayer.Builder().nOut(5).lambda(0.1).build(), "in")
                .addVertex("both", new MergeVertex(), "left", "right")
                .setOutputs("both")
                .build());
        graph.init();
        INDArray rows = ROWS.read(0, 1, 2);
        INDArray expected = Nd4j.hstack(
                PsdCoder.of(graph, "left").exactCodes(rows),
                PsdCoder.of(graph, "right").exactCodes(rows));
        INDArray features =
                PsdModel.builder(graph, Preprocessing.none(4)).build().features(rows, Inference.EXACT);
        assertThat(expected.amaxNumber().doubleValue()).isPositive();
        assertThat(features.equalsWithEps(expected, 1e-4)).isTrue();
    }

    @Test
    void aCoderTakesTheRowsOfItsFlatImageNetwork() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list()
                .layer(new ConvPsdLayer.Builder(3).nOut(4).build())
                .setInputType(InputType.convolutionalFlat(6, 5, 2))
                .build());
        network.init();
        INDArray images = Nd4j.randn(1, new long[] {3, 2, 6, 5}).dup('c');
        PsdCoder coder = PsdCoder.of(network, 0);
        assertThat(coder.exactCodes(images.reshape(3, 60))).isEqualTo(coder.exactCodes(images));
        assertThat(coder.predictCodes(images.reshape(3, 60))).isEqualTo(coder.predictCodes(images));
    }
}
