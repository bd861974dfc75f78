package org.psd4j.zoo.internal.onnx;

import java.util.Arrays;
import org.deeplearning4j.nn.api.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.MahalanobisLayer;

/** Exports the layer that a defect model measures its cells with. */
final class Mahalanobis {

    private Mahalanobis() {}

    /** Takes [n, channels, height, width], and multiplies all the cells by their own whitenings in one product. */
    static Value export(MahalanobisLayer conf, Layer runtime, Value input, long[] shape) {
        int channels = (int) shape[1];
        int width = (int) shape[3];
        int cells = (int) shape[2] * width;
        INDArray whitenings = runtime.getParam("W")
                .dup('c')
                .reshape(channels, cells, channels)
                .permute(1, 0, 2)
                .dup('c');
        INDArray shifts = runtime.getParam("b").dup('c').reshape(cells, 1, channels);
        int[] shown = Arrays.stream(conf.getRows())
                .flatMap(row -> Arrays.stream(conf.getColumns()).map(column -> row * width + column))
                .toArray();
        return input.reshape(0, channels, cells)
                .transpose(2, 0, 1)
                .matMul(whitenings)
                .plus(input.constant(shifts))
                .reduce("ReduceSumSquare", 2)
                .op("Gather", input.graph().integers(shown))
                .transpose(1, 0, 2)
                .reshape(0, 1, conf.getRows().length, conf.getColumns().length);
    }
}
