package org.psd4j.onnx;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.BundledData;
import org.psd4j.zoo.data.ImagePipeline;

/** Samples of any shape, cut from the bundled photographs, with values from 0 to 255. */
final class RealInputs {
    private static final int SIDE = 256;
    private static final List<INDArray> PHOTOGRAPHS = photographs();

    private RealInputs() {}

    /** An image's channels are crops a pixel apart. A signal's are lines of a crop, and a row is one line. */
    static INDArray of(int count, int... shape) {
        int channels = shape.length == 3 ? shape[0] : 1;
        int height = shape.length == 1 ? 1 : shape[shape.length - 2];
        int width = shape[shape.length - 1];
        INDArray[] crops = IntStream.range(0, count * channels)
                .mapToObj(index -> {
                    int sample = index / channels;
                    int top = (37 * sample + 60) % (SIDE - height - channels) + index % channels;
                    int left = (53 * sample + 90) % (SIDE - width);
                    return PHOTOGRAPHS
                            .get(sample % PHOTOGRAPHS.size())
                            .get(all(), all(), interval(top, top + height), interval(left, left + width))
                            .dup('c');
                })
                .toArray(INDArray[]::new);
        return Nd4j.concat(0, crops)
                .reshape(IntStream.concat(IntStream.of(count), IntStream.of(shape))
                        .asLongStream()
                        .toArray());
    }

    private static List<INDArray> photographs() {
        try {
            return BundledData.photographs(ImagePipeline.grey().resize(SIDE, SIDE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
