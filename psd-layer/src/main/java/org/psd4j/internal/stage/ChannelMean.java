package org.psd4j.internal.stage;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;

/** The mean over the channels at each position. */
public record ChannelMean() implements Transform {

    @Override
    public Matrix forward(Matrix maps, Grid grid) {
        return maps.timesTransposed(shares(maps));
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        return gradient.times(shares(maps));
    }

    private static Matrix shares(Matrix maps) {
        return maps.kernels().filled(1, maps.columns(), 1.0 / maps.columns());
    }
}
