package org.psd4j.internal.kernel.nd4j;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.convolution.Convolution;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Window;

/** Images to patches and back, by ND4J's im2col and col2im on an explicitly padded image. */
final class Nd4jPatches {
    private Nd4jPatches() {}

    /** Returns a row for each patch. One image's lie in column order, as im2col writes them fastest. */
    static INDArray extract(INDArray images, Window window) {
        long count = images.size(0);
        INDArray padded = canvas(images, count, window);
        inside(padded, window).assign(channelsFirst(images, window.image()));
        Grid kernel = window.kernel();
        Grid stride = window.stride();
        Grid output = window.output();
        INDArray patches = Nd4j.createUninitialized(
                images.dataType(),
                count,
                padded.size(1),
                kernel.height(),
                kernel.width(),
                output.height(),
                output.width());
        Convolution.im2col(
                padded,
                kernel.height(),
                kernel.width(),
                stride.height(),
                stride.width(),
                0,
                0,
                window.dilation().height(),
                window.dilation().width(),
                false,
                patches);
        return count == 1
                ? patches.reshape(window.patchSize(), output.cells()).transpose()
                : patches.reshape(count, window.patchSize(), output.cells())
                        .permute(0, 2, 1)
                        .dup('c')
                        .reshape(-1, window.patchSize());
    }

    static INDArray overlap(INDArray patches, Window window) {
        long count = patches.size(0) / window.output().cells();
        INDArray padded = canvas(patches, count, window);
        Grid size = window.padded().grid();
        Grid stride = window.stride();
        INDArray source = byChannel(patches.reshape(patchShape(count, window)));
        Convolution.col2im(
                source,
                padded,
                stride.height(),
                stride.width(),
                0,
                0,
                size.height(),
                size.width(),
                window.dilation().height(),
                window.dilation().width());
        INDArray images = Nd4j.createUninitialized(
                patches.dataType(), count, window.image().size());
        channelsFirst(images, window.image()).assign(inside(padded, window));
        return images;
    }

    private static INDArray canvas(INDArray like, long count, Window window) {
        Grid size = window.padded().grid();
        return Nd4j.zeros(like.dataType(), count, window.image().channels(), size.height(), size.width());
    }

    private static INDArray inside(INDArray padded, Window window) {
        int top = window.padding().height();
        int left = window.padding().width();
        Grid size = window.image().grid();
        return padded.get(all(), all(), interval(top, top + size.height()), interval(left, left + size.width()));
    }

    private static INDArray channelsFirst(INDArray images, Layout layout) {
        INDArray shaped = images.reshape(layout.shape(images.size(0)));
        return layout.channelsFirst() ? shaped : shaped.permute(0, 3, 1, 2);
    }

    private static long[] patchShape(long count, Window window) {
        Grid output = window.output();
        Grid kernel = window.kernel();
        return new long[] {
            count, output.height(), output.width(), window.image().channels(), kernel.height(), kernel.width()
        };
    }

    /** The axis order that col2im works in. */
    private static INDArray byChannel(INDArray patches) {
        return patches.permute(0, 3, 4, 5, 1, 2);
    }
}
