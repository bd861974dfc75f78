package org.psd4j;

import java.util.Arrays;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.psd4j.internal.geometry.Convolution;
import org.psd4j.internal.kernel.Grid;

/** How filters slide over series or images. Both convolutional layers check and use these settings in the same way. */
@SuppressWarnings("ArrayRecordComponent")
record Sliding(int[] kernel, int[] stride, int[] padding, ConvolutionMode mode) {
    void requireValid(BasePsdLayer layer) {
        requireAtLeast(layer, "kernel size", kernel, 1);
        requireAtLeast(layer, "stride", stride, 1);
        requireAtLeast(layer, "padding", padding, 0);
        layer.require(
                mode == ConvolutionMode.Truncate
                        || mode == ConvolutionMode.Strict
                        || Arrays.stream(padding).sum() == 0,
                "chooses its own padding in %s mode, but got %s. Drop it, or use Truncate",
                mode,
                spelt(padding));
    }

    static void requireAtLeast(BasePsdLayer layer, String setting, int[] values, int least) {
        layer.require(
                values.length > 0 && Arrays.stream(values).allMatch(value -> value >= least),
                "needs a %s of at least %s, but got %s",
                setting,
                least,
                spelt(values));
    }

    /** A series is an image of one line. */
    Convolution convolution(BasePsdLayer layer, boolean channelsFirst, boolean centred, int dilation) {
        return new Convolution(
                layer.label(),
                Math.toIntExact(layer.getNIn()),
                grid(kernel, 1),
                grid(stride, 1),
                grid(padding, 0),
                Convolution.Mode.valueOf(mode.name().toUpperCase(Locale.ROOT)),
                channelsFirst,
                centred,
                new Grid(1, dilation));
    }

    private static Grid grid(int[] sizes, int heightOfSeries) {
        return new Grid(sizes.length == 1 ? heightOfSeries : sizes[0], sizes[sizes.length - 1]);
    }

    private static String spelt(int[] sizes) {
        return StringUtils.join(sizes, 'x');
    }
}
