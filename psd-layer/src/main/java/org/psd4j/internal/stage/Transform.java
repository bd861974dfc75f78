package org.psd4j.internal.stage;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;

/** A differentiable function of one sample, with no parameters. */
public interface Transform {

    /** Transforms maps that have a row for each cell of the grid, image after image. */
    Matrix forward(Matrix maps, Grid grid);

    /** Returns the gradient for the maps, given that for the result. */
    Matrix backward(Matrix maps, Grid grid, Matrix gradient);
}
