package org.psd4j.zoo.internal;

import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.model.Input;
import org.psd4j.options.Rectifier;

/** Helpers for the architectures that are a plain list of layers. */
public final class Stacks {
    private Stacks() {}

    /** The input type for samples of [width], [channels, time] or [channels, height, width]. */
    public static InputType inputType(int[] shape) {
        Input input = Input.of(shape);
        if (input instanceof Input.Image image) {
            return InputType.convolutional(image.height(), image.width(), image.channels());
        }
        return input.hasTime()
                ? InputType.recurrent(input.features(), input.steps())
                : InputType.feedForward(input.features());
    }

    /** Rectifies a first stage. Opposite hues give opposite codes, so on colour each sign needs its own output. */
    public static ConvPsdLayer.Builder rectified(ConvPsdLayer.Builder stage, int units, int channels) {
        return channels == 1
                ? stage.nOut(units).rectifier(Rectifier.ABS)
                : stage.nOut(2 * units).rectifier(Rectifier.SPLIT);
    }

    public static MultiLayerNetwork of(long seed, int[] shape, Layer... layers) {
        return of(new NeuralNetConfiguration.Builder().seed(seed), shape, List.of(layers));
    }

    public static MultiLayerNetwork of(
            NeuralNetConfiguration.Builder defaults, int[] shape, List<? extends Layer> layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(conf(defaults, shape, layers));
        network.init();
        return network;
    }

    public static MultiLayerConfiguration conf(
            NeuralNetConfiguration.Builder defaults, int[] shape, List<? extends Layer> layers) {
        return defaults.list(layers.toArray(Layer[]::new))
                .setInputType(inputType(shape))
                .build();
    }

    /** The stride of the first pooling, for small images whose shorter side has this length. */
    public static int poolingStride(int side) {
        return side < 48 ? 2 : 3;
    }

    /** Puts contrast normalisation before stages that expect it. */
    public static List<Layer> onRawPixels(List<Layer> stages) {
        return Stream.concat(Stream.of(new ContrastNormalizationLayer(9)), stages.stream())
                .toList();
    }
}
