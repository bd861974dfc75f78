package org.psd4j.zoo.internal.onnx;

import java.util.List;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A kernel sliding over maps of [n, channels, height, width]. Each array is a height and a width. */
record Window(int[] kernel, int[] stride, int[] dilation, int[] padding, ConvolutionMode mode) {

    static Window alongTime(int taps, int stride, int dilation, int padding, ConvolutionMode mode) {
        return new Window(
                new int[] {1, taps}, new int[] {1, stride}, new int[] {1, dilation}, new int[] {0, padding}, mode);
    }

    int taps() {
        return kernel[0] * kernel[1];
    }

    /** Applies filters of [units, channels × taps], without flipping them. */
    Value convolve(Value maps, INDArray filters) {
        INDArray shaped = filters.dup('c').reshape(filters.size(0), -1, kernel[0], kernel[1]);
        return slide(padded(maps, 0).op("Conv", maps.constant(shaped)));
    }

    /** Gives [n, channels × taps, height, width]: each position's patch, by channel, row and column. */
    Value patches(Value maps, long channels) {
        return eachChannel(maps, Nd4j.eye(taps()), channels);
    }

    Value sums(Value maps, long channels) {
        return eachChannel(maps, Nd4j.ones(1, taps()), channels);
    }

    Value maxima(Value maps) {
        return slide(padded(maps, -Float.MAX_VALUE).op("MaxPool"));
    }

    /** Applies filters of [count, taps] to each channel on its own. */
    Value eachChannel(Value maps, INDArray filters, long channels) {
        int groups = Math.toIntExact(channels);
        return convolve(maps, Nd4j.tile(filters, groups, 1)).with("group", groups);
    }

    private Value slide(Value operator) {
        return operator.with("kernel_shape", kernel).with("strides", stride).with("dilations", dilation);
    }

    /** ONNX's own {@code auto_pad} would be shorter, but ONNX Runtime refuses it with dilation. */
    private Value padded(Value maps, double fill) {
        Graph graph = maps.graph();
        int rows = (kernel[0] - 1) * dilation[0];
        int columns = (kernel[1] - 1) * dilation[1];
        if (mode == ConvolutionMode.Same) {
            Value total = graph.integers(rows, columns);
            if (stride[0] * stride[1] > 1) {
                Value spare = maps.sizes(2, 4).plus(-1).op("Mod", graph.integers(stride));
                total = total.minus(spare).op("Max", total.constant(0));
            }
            Value before = total.over(total.constant(2));
            return pad(maps, before, total.minus(before), fill);
        }
        if (mode == ConvolutionMode.Causal) {
            return pad(maps, graph.integers(rows, columns), graph.integers(0, 0), fill);
        }
        return padding[0] + padding[1] == 0 ? maps : pad(maps, graph.integers(padding), graph.integers(padding), fill);
    }

    private static Value pad(Value maps, Value before, Value after, double fill) {
        Value none = maps.graph().integers(0, 0);
        return maps.op("Pad", Value.concat(0, List.of(none, before, none, after)), maps.constant(fill));
    }
}
