package org.psd4j.internal.geometry;

import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Pooling;

/** Feature masks, which shrink with the maps that they cover. */
final class Masks {
    private Masks() {}

    /**
     * Shrinks a mask of [batch, channels, height, width] as DL4J's convolutions and poolings do: a position counts if
     * its window holds any position that counted. An axis of length 1 stands for all positions, and stays so.
     */
    static INDArray shrink(INDArray mask, Convolution convolution, @Nullable Pooling pooling) {
        Window window = convolution.uncheckedWindow(Layout.of(mask.shape(), true));
        INDArray codes = shrink(mask, window);
        if (pooling == null) {
            return codes;
        }
        Grid size = new Grid(pooling.height(), pooling.width());
        Grid stride = new Grid(pooling.verticalStride(), pooling.horizontalStride());
        return shrink(codes, Window.truncated(Layout.of(codes.shape(), true), size, stride, new Grid(0, 0)));
    }

    private static INDArray shrink(INDArray mask, Window window) {
        return shrink(shrink(mask, 2, window, Grid::height), 3, window, Grid::width);
    }

    private static INDArray shrink(INDArray mask, int axis, Window window, ToIntFunction<Grid> along) {
        long length = mask.size(axis);
        if (length == 1) {
            return mask;
        }
        INDArray[] positions = new INDArray[along.applyAsInt(window.output())];
        INDArrayIndex[] span = {NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.all()};
        for (int at = 0; at < positions.length; at++) {
            int start = at * along.applyAsInt(window.stride()) - along.applyAsInt(window.padding());
            int end = start + along.applyAsInt(window.kernel());
            // A window that lies wholly in the padding takes the nearest position.
            span[axis] =
                    NDArrayIndex.interval(Math.max(0, Math.min(length - 1, start)), Math.max(1, Math.min(length, end)));
            positions[at] = mask.get(span).max(true, axis);
        }
        return Nd4j.concat(axis, positions);
    }
}
