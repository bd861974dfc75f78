package org.psd4j.internal.geometry;

import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.options.Pooling;

/** Images, in either of DL4J's formats, with a code vector at each position. */
public interface ImageGeometry extends Geometry {
    /** Trains on the patches that the predictor sees, each on its own. */
    record Patches(Convolution convolution) implements ImageGeometry {}

    @Override
    default int rank() {
        return 4;
    }

    @Override
    default Layout layoutOf(long[] shape) {
        return Layout.of(shape, convolution().channelsFirst());
    }

    @Override
    default long[] shapeOf(Layout layout, long samples) {
        return layout.shape(samples);
    }

    @Override
    default String describeShape(int channels) {
        return convolution().channelsFirst()
                ? "[batch, " + channels + ", height, width]"
                : "[batch, height, width, " + channels + "]";
    }

    @Override
    default long[] filterShape(int units) {
        Grid kernel = convolution().kernel();
        return new long[] {units, convolution().channels(), kernel.height(), kernel.width()};
    }

    @Override
    default INDArray outputMask(INDArray mask, @Nullable Pooling pooling) {
        return mask.rank() == 4 ? Masks.shrink(mask, convolution(), pooling) : mask;
    }
}
