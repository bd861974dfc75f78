package org.psd4j.onnx;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.internal.Stacks;

/** Networks that a user might put together, untrained. */
final class OwnNetworks {
    static final int[] ROW = {14};
    static final int[] SIGNAL = {3, 26};
    static final int[] IMAGE = {2, 14, 17};

    private OwnNetworks() {}

    static MultiLayerNetwork list(InputType input, Layer... layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(layers)
                .setInputType(input)
                .build());
        network.init();
        return network;
    }

    /** Moves every parameter, since biases of 0 and equal gains would hide one that the export had misplaced. */
    static PsdModel model(Model network, int... shape) {
        network.init();
        INDArray parameters = network.params();
        if (network.numParams() > 0) {
            Nd4j.getRandom().setSeed(1);
            parameters.addi(
                    Nd4j.randn(parameters.dataType(), parameters.shape()).muli(0.05));
        }
        return PsdModel.builder(network, Preprocessing.perSample(shape)).build();
    }

    static void assertListAgrees(int[] shape, Layer... layers) throws IOException, OrtException {
        assertAgrees(list(Stacks.inputType(shape), layers), shape);
    }

    static void assertAgrees(Model network, int... shape) throws IOException, OrtException {
        Exported.assertAgrees(model(network, shape), RealInputs.of(4, shape));
    }
}
