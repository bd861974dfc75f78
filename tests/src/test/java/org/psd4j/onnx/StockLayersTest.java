package org.psd4j.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.psd4j.onnx.OwnNetworks.IMAGE;
import static org.psd4j.onnx.OwnNetworks.ROW;
import static org.psd4j.onnx.OwnNetworks.SIGNAL;
import static org.psd4j.onnx.OwnNetworks.assertAgrees;
import static org.psd4j.onnx.OwnNetworks.assertListAgrees;
import static org.psd4j.onnx.OwnNetworks.list;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.nio.file.Path;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ShiftVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PReLULayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdLayer;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.export.Onnx;
import org.psd4j.zoo.internal.Stacks;

/** Users' own lists and graphs, with DL4J's layers among psd4j's. */
class StockLayersTest {
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RRELU")
    void everyActivationAgrees(Activation activation) throws IOException, OrtException {
        // The wide weights reach every bend of the function.
        DenseLayer.Builder wide = new DenseLayer.Builder().nOut(20).weightInit(new NormalDistribution(0, 1));
        assertListAgrees(ROW, wide.activation(activation).build());
    }

    @Test
    void denseLayersAgree() throws IOException, OrtException {
        assertListAgrees(ROW, new DenseLayer.Builder().nOut(5).hasBias(false).build(), head());
        assertListAgrees(
                ROW,
                new DenseLayer.Builder().nOut(5).hasLayerNorm(true).dropOut(0.5).build(),
                head());
        assertListAgrees(ROW, new FrozenLayer(topK()), new FrozenLayerWithBackprop(dense()), head());
        assertAgrees(list(InputType.feedForward(14), topK(), head()).convertDataType(DataType.DOUBLE), ROW);
    }

    @Test
    void theShapeChangesBetweenLayersAsInDl4j() throws IOException, OrtException {
        assertListAgrees(IMAGE, image(), head());
        assertAgrees(list(InputType.convolutionalFlat(7, 6, 2), image(), head()), 84);
        assertAgrees(list(InputType.convolutional(9, 8, 2, CNN2DFormat.NHWC), image(), head()), 9, 8, 2);
        assertListAgrees(SIGNAL, signal(), dense(), signal(), new GlobalPoolingLayer(PoolingType.AVG), head());
        assertListAgrees(SIGNAL, signal(), dense(), new GlobalPoolingLayer(PoolingType.AVG), head());
    }

    @Test
    void softmaxOverMapsAndSignalsAgrees() throws IOException, OrtException {
        assertListAgrees(IMAGE, image(), new ActivationLayer(Activation.SOFTMAX));
        assertListAgrees(SIGNAL, signal(), new ActivationLayer(Activation.SOFTMAX));
    }

    @ParameterizedTest
    @EnumSource
    void globalPoolingAgrees(PoolingType type) throws IOException, OrtException {
        assertListAgrees(
                IMAGE, image(), new GlobalPoolingLayer.Builder(type).pnorm(3).build(), head());
        assertListAgrees(
                SIGNAL, signal(), new GlobalPoolingLayer.Builder(type).pnorm(2).build(), head());
        assertListAgrees(
                IMAGE,
                image(),
                new GlobalPoolingLayer.Builder(type).collapseDimensions(false).build());
        assertAgrees(
                list(InputType.convolutional(9, 8, 2, CNN2DFormat.NHWC), image(), new GlobalPoolingLayer(type)),
                9,
                8,
                2);
    }

    @ParameterizedTest
    @EnumSource(names = {"MAX", "AVG", "PNORM"})
    void subsamplingAgrees(SubsamplingLayer.PoolingType type) throws IOException, OrtException {
        for (ConvolutionMode mode : new ConvolutionMode[] {ConvolutionMode.Truncate, ConvolutionMode.Same}) {
            int padding = mode == ConvolutionMode.Same ? 0 : 1;
            for (boolean countsPadding : new boolean[] {false, true}) {
                SubsamplingLayer.Builder pooling = new SubsamplingLayer.Builder(type)
                        .kernelSize(3, 4)
                        .stride(2, 3)
                        .padding(padding, padding)
                        .dilation(1, countsPadding ? 1 : 2)
                        .convolutionMode(mode)
                        .pnorm(3);
                pooling.setAvgPoolIncludePadInDivisor(countsPadding);
                assertListAgrees(IMAGE, image(), pooling.build());
            }
            assertListAgrees(
                    SIGNAL,
                    signal(),
                    new Subsampling1DLayer.Builder(type, 3, 2)
                            .convolutionMode(mode)
                            .pnorm(2)
                            .build());
        }
    }

    @Test
    void graphsMergeMapsAndRows() throws IOException, OrtException {
        GraphBuilder graph = graph(Stacks.inputType(IMAGE))
                .addLayer("left", image(), "in")
                .addLayer("right", image(), "in")
                .addVertex("maps", new MergeVertex(), "left", "right")
                .addLayer("coded", topK(), "maps")
                .addLayer("plain", dense(), "left")
                .addLayer("out", head(), "coded", "plain");
        assertAgrees(new ComputationGraph(graph.build()), IMAGE);
    }

    @Test
    void anyOtherPartIsRefusedByNameAndNothingIsWritten(@TempDir Path folder) {
        InputType rows = InputType.feedForward(14);
        assertRefused(
                folder,
                list(
                        rows,
                        topK(),
                        new PReLULayer.Builder().inputShape(1).name("steady").build()),
                ROW,
                "PReLULayer, at \"steady\"");
        assertRefused(
                folder,
                list(
                        InputType.recurrent(3),
                        signal(),
                        new LSTM.Builder().nOut(2).build()),
                SIGNAL,
                "LSTM, at \"layer1\"");
        assertRefused(
                folder,
                list(rows, new ActivationLayer(new ActivationReLU(3.0, null, null)), dense()),
                ROW,
                "ActivationReLU with a maximum");
        assertRefused(folder, list(rows, new ActivationLayer(Activation.RRELU), dense()), ROW, "ActivationRReLU");
        GraphBuilder scaled =
                graph(rows).addVertex("half", new ShiftVertex(0.5), "in").addLayer("out", head(), "half");
        assertRefused(folder, new ComputationGraph(scaled.build()), ROW, "ShiftVertex, at \"half\"");
        GraphBuilder pair = graph(rows).addInputs("other").setInputTypes(rows).addLayer("out", head(), "in", "other");
        assertRefused(folder, new ComputationGraph(pair.build()), ROW, "[in, other]");
        assertRefused(folder, list(InputType.recurrent(3), signal(), head()), SIGNAL, "Pool over time");
    }

    private static void assertRefused(Path folder, Model network, int[] shape, String reason) {
        PsdModel model = OwnNetworks.model(network, shape);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Onnx.write(model, folder.resolve("model.onnx")))
                .withMessageContaining(reason);
        assertThat(folder).isEmptyDirectory();
    }

    private static GraphBuilder graph(InputType input) {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .graphBuilder()
                .addInputs("in")
                .setInputTypes(input)
                .setOutputs("out");
    }

    private static PsdLayer topK() {
        return new PsdLayer.Builder().nOut(8).encoder(Encoder.TOP_K).active(3).build();
    }

    private static ConvPsdLayer image() {
        return new ConvPsdLayer.Builder(3).nOut(4).build();
    }

    private static Conv1dPsdLayer signal() {
        return new Conv1dPsdLayer.Builder(3).nOut(4).build();
    }

    private static DenseLayer dense() {
        return new DenseLayer.Builder().nOut(5).activation(Activation.TANH).build();
    }

    private static OutputLayer head() {
        return new OutputLayer.Builder().nOut(3).build();
    }
}
