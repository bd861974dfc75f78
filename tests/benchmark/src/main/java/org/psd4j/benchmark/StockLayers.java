package org.psd4j.benchmark;

import java.util.Map;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The same work in DL4J's own layers. */
final class StockLayers {
    private StockLayers() {}

    /** The paper's stage with the weights of {@code fused}. The pooling is split, and the gain applied after it. */
    static Job stage(MultiLayerNetwork fused, INDArray images) {
        MultiLayerNetwork network = Inputs.network(
                new NeuralNetConfiguration.Builder(),
                InputType.convolutional(143, 143, 1),
                convolution(9, 64),
                absolute(),
                pooling(PoolingType.AVG, 4, 4),
                pooling(PoolingType.AVG, 3, 1));
        network.getParam("0_W").assign(fused.getParam("0_W"));
        network.getParam("0_b")
                .assign(fused.getParam("0_b").reshape(network.getParam("0_b").shape()));
        INDArray gain = Transforms.abs(fused.getParam("0_gain")).reshape(1, 64, 1, 1);
        return new Job(Map.of(), () -> network.output(images).muli(gain));
    }

    /**
     * The convolutions of small-image, with less around them: DL4J has no shrinkage, gain, root, pyramid or length
     * normalisation, so this has tanh and one max pooling.
     */
    static MultiLayerNetwork smallImage() {
        return Inputs.network(
                new NeuralNetConfiguration.Builder().updater(new Adam()),
                InputType.convolutional(28, 28, 1),
                convolution(7, 32),
                absolute(),
                pooling(PoolingType.AVG, 2, 2),
                convolution(5, 256),
                absolute(),
                pooling(PoolingType.MAX, 2, 2),
                new OutputLayer.Builder()
                        .nOut(10)
                        .activation(Activation.SOFTMAX)
                        .build());
    }

    private static Layer convolution(int kernel, int filters) {
        return new ConvolutionLayer.Builder(kernel, kernel)
                .nOut(filters)
                .activation(Activation.TANH)
                .build();
    }

    private static Layer absolute() {
        return new ActivationLayer(new ActivationLReLU(-1));
    }

    private static Layer pooling(PoolingType type, int size, int stride) {
        return new SubsamplingLayer.Builder(type)
                .kernelSize(size, size)
                .stride(stride, stride)
                .build();
    }
}
