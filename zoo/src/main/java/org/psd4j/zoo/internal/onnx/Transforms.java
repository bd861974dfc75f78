package org.psd4j.zoo.internal.onnx;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.options.Pooling;

/** Exports psd4j's layers that have no parameters: the normalisations and the poolings. */
final class Transforms {
    /** An image whose contrast is below this share of its mean counts as flat, and gives zeros. */
    private static final double FLAT = 1e-6;

    private Transforms() {}

    static Value signedRoot(Value input) {
        return input.op("Abs").op("Sqrt").times(input.op("Sign"));
    }

    /** Divides each sample by its length, and leaves one of zeros as it is. */
    static Value unitLength(Value input, int rank) {
        Value length = input.reduce("ReduceL2", IntStream.range(1, rank).toArray());
        return input.over(length.where(length.above(length.constant(0)), length.constant(1)));
    }

    static Value channelMean(ChannelMeanLayer conf, Value input) {
        return input.mean(conf.getDataFormat() == CNN2DFormat.NCHW ? 1 : 3);
    }

    static Value contrast(ContrastNormalizationLayer conf, Value input) {
        Layout layout = Layout.of(conf.getDataFormat());
        return layout.fromMaps(contrast(layout.toMaps(input), conf.getWindow()));
    }

    static Value contrast(Value maps, int window) {
        Value brightness = maps.mean(1);
        Value weights =
                gaussianSum(maps.constant(1).op("Expand", maps.sizes(2, 4)).unsqueeze(0, 1), window);
        // The layer blurs in doubles. Floats are precise enough once the image's mean has been subtracted.
        Value level = brightness.mean(2, 3);
        Value mean = gaussianSum(brightness.minus(level), window).over(weights).plus(level);
        Value centred = maps.minus(mean);
        Value deviation =
                gaussianSum(centred.squared().mean(1), window).over(weights).op("Sqrt");
        Value floor = deviation.mean(2, 3);
        Value hasContrast = floor.above(mean.mean(2, 3).op("Abs").times(FLAT));
        return centred.over(deviation.op("Max", floor.where(hasContrast, floor.constant(Double.POSITIVE_INFINITY))));
    }

    /** Sums one map under a Gaussian, down and then across. */
    private static Value gaussianSum(Value map, int window) {
        int radius = window / 2;
        double[] taps = IntStream.rangeClosed(-radius, radius)
                .mapToDouble(offset -> Math.exp(-2.0 * offset * offset / (radius * radius)))
                .toArray();
        return map.op("Conv", map.graph().constant(map.type(), taps, 1, 1, window, 1))
                .with("pads", new int[] {radius, 0, radius, 0})
                .op("Conv", map.graph().constant(map.type(), taps, 1, 1, 1, window))
                .with("pads", new int[] {0, radius, 0, radius});
    }

    static Value pyramid(PyramidPoolingLayer conf, Value input, long[] shape) {
        Layout layout = Layout.of(conf.getDataFormat());
        Value channelsLast = conf.getDataFormat() == CNN2DFormat.NCHW ? input.transpose(0, 2, 3, 1) : input;
        String reduction = conf.getKind() == Pooling.Kind.MAX ? "ReduceMax" : "ReduceMean";
        List<Value> levels = new ArrayList<>();
        for (int cells : conf.getLevels()) {
            Value bands = divided(channelsLast, 1, (int) shape[layout.heightAxis()], cells, reduction);
            Value level = divided(bands, 2, (int) shape[layout.heightAxis() + 1], cells, reduction)
                    .flatten();
            levels.add(conf.isUnitLevels() ? unitLength(level, 2) : level);
        }
        return Value.concat(1, levels);
    }

    /** Reduces an axis to this many cells, whose ends are rounded outward. */
    private static Value divided(Value maps, int axis, int size, int cells, String reduction) {
        return Value.concat(
                axis,
                IntStream.range(0, cells)
                        .mapToObj(cell -> maps.slice(axis, cell * size / cells, ((cell + 1) * size + cells - 1) / cells)
                                .reduce(reduction, axis))
                        .toList());
    }

    /** The transform is a convolution with windowed waves, since few runtimes have ONNX's STFT. */
    static Value spectrogram(SpectrogramLayer conf, Value input, int channels) {
        double[] window = conf.window();
        INDArray weights = Nd4j.createFromArray(conf.bandWeights());
        int bins = weights.columns();
        double[] waves = IntStream.range(0, 2 * bins * window.length)
                .mapToDouble(at -> {
                    int wave = at / window.length;
                    int step = at % window.length;
                    return window[step]
                            * Math.cos(Math.PI * (wave % bins * (double) step / (bins - 1) + (wave < bins ? 0 : 0.5)));
                })
                .toArray();
        List<Value> bands = new ArrayList<>();
        for (int channel = 0; channel < channels; channel++) {
            Value parts = input.slice(1, channel, channel + 1)
                    .op("Conv", input.graph().constant(input.type(), waves, 2L * bins, 1, window.length))
                    .with("strides", new int[] {conf.getHop()});
            bands.add(input.constant(Nd4j.hstack(weights, weights)).op("MatMul", parts.squared()));
        }
        return Value.concat(1, bands).plus(conf.floor()).op("Log");
    }
}
