package org.psd4j.internal.stage;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;

/** A differentiable function of one sample, with no parameters. */
public interface Transform {

    /** Transforms maps that have a row for each cell of the grid, image after image. */
    Matrix forward(Matrix maps, Grid grid);

    /** Transforms samples {@code from} up to {@code to} of a contiguous batch into the same samples of the result. */
    default void forward(Kernels kernels, Layout in, INDArray batch, int from, int to, Layout out, INDArray result) {
        out.write(forward(in.read(kernels, batch, from, to), in.grid()), result, from);
    }

    /** Returns the gradient for the maps, given that for the result. */
    Matrix backward(Matrix maps, Grid grid, Matrix gradient);

    /** Returns the feature mask for the result, given that for the maps. */
    default INDArray mask(INDArray mask) {
        return mask;
    }
}
