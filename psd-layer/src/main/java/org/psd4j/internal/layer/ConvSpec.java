package org.psd4j.internal.layer;

import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.coding.ContrastNormalization;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Pooling;

/**
 * The settings that only a convolutional layer has.
 *
 * @param crop the size of the crops that a convolutional dictionary learns from; absent for training on patches
 */
public record ConvSpec(
        Grid kernel,
        Grid stride,
        Grid padding,
        ConvolutionMode mode,
        boolean channelsFirst,
        boolean centred,
        @Nullable ContrastNormalization normalization,
        @Nullable Pooling pooling,
        @Nullable Grid crop) {

    /** Slides the kernel over an image, or says why that cannot be done. */
    public Window window(Layout image, String layer) {
        Window window = mode == ConvolutionMode.Same
                ? Window.same(image, kernel, stride)
                : Window.truncated(image, kernel, stride, padding);
        if (Math.min(window.output().height(), window.output().width()) < 1) {
            throw new IllegalArgumentException("%s has a %s kernel, which does not fit an input of %s with padding %s."
                    .formatted(layer, kernel, image.grid(), padding));
        }
        int spareRows = (image.grid().height() + 2 * padding.height() - kernel.height()) % stride.height();
        int spareColumns = (image.grid().width() + 2 * padding.width() - kernel.width()) % stride.width();
        if (mode == ConvolutionMode.Strict && spareRows + spareColumns > 0) {
            throw new IllegalArgumentException(
                    "%s has a %s kernel at stride %s, which does not tile an input of %s exactly. Use Truncate or Same."
                            .formatted(layer, kernel, stride, image.grid()));
        }
        return window;
    }

    /** The pooling windows over code maps, if the layer pools. */
    public @Nullable Regions regions(Grid maps, String layer) {
        if (pooling == null) {
            return null;
        }
        Regions regions = Regions.sliding(pooling, maps);
        if (regions.output().cells() == 0) {
            throw new IllegalArgumentException("%s pools over %dx%d, which does not fit its code maps of %s."
                    .formatted(layer, pooling.height(), pooling.width(), maps));
        }
        return regions;
    }

    /** The layout of the layer's output for an image. */
    public Layout output(Layout image, int channels, String layer) {
        Grid maps = window(image, layer).output();
        Regions regions = regions(maps, layer);
        return new Layout(channels, regions == null ? maps : regions.output(), channelsFirst);
    }

    /** The mask for the layer's output, given that for its input. */
    INDArray shrink(INDArray mask) {
        Layout image = new Layout(1, new Grid((int) mask.size(2), (int) mask.size(3)), true);
        Window window = mode == ConvolutionMode.Same
                ? Window.same(image, kernel, stride)
                : Window.truncated(image, kernel, stride, padding);
        INDArray codes = Masks.shrink(mask, window);
        return pooling == null
                ? codes
                : Masks.shrink(
                        codes,
                        Window.truncated(
                                new Layout(1, window.output(), true),
                                new Grid(pooling.height(), pooling.width()),
                                new Grid(pooling.verticalStride(), pooling.horizontalStride()),
                                new Grid(0, 0)));
    }

    /** The window over an image that has code maps of this size, and no rows or columns to spare. */
    Window windowGiving(Grid maps, int channels) {
        if (mode == ConvolutionMode.Same) {
            Grid size = new Grid(maps.height() * stride.height(), maps.width() * stride.width());
            return Window.same(new Layout(channels, size, channelsFirst), kernel, stride);
        }
        Grid size = new Grid(
                Math.max(1, (maps.height() - 1) * stride.height() + kernel.height() - 2 * padding.height()),
                Math.max(1, (maps.width() - 1) * stride.width() + kernel.width() - 2 * padding.width()));
        return new Window(new Layout(channels, size, channelsFirst), kernel, stride, padding, maps);
    }

    /** Places an atom wherever it touches the crop, so that the border is no special place. */
    @Nullable
    Window overCrop(int channels) {
        return crop == null
                ? null
                : Window.truncated(
                        new Layout(channels, crop, true),
                        kernel,
                        Grid.POINT,
                        new Grid(kernel.height() - 1, kernel.width() - 1));
    }

    /** Cuts an image into what pretraining learns from: its crops, or the patches that the predictor sees. */
    Window trainingSamples(Layout image, String layer) {
        if (crop == null) {
            return window(image, layer);
        }
        if (crop.height() > image.grid().height() || crop.width() > image.grid().width()) {
            throw new IllegalArgumentException(
                    "%s trains on crops of %s, which do not fit an input of %s.".formatted(layer, crop, image.grid()));
        }
        return Window.truncated(image, crop, Grid.POINT, new Grid(0, 0));
    }
}
