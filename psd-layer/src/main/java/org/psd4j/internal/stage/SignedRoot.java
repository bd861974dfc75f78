package org.psd4j.internal.stage;

import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;

/** sign(x)·√|x|. */
public record SignedRoot() implements Transform {

    @Override
    public Matrix forward(Matrix maps, Grid grid) {
        return maps.map(Elementwise.SIGNED_ROOT);
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        return gradient.multiplied(maps.map(Elementwise.SIGNED_ROOT_SLOPE));
    }
}
