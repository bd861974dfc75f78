package org.psd4j.internal.stage;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.options.Pooling;

/**
 * Spatial pyramid pooling: one row for each image, holding level after level, cell after cell, every channel.
 *
 * @param levels the cells along one side of each level's grid
 * @param unitLevels whether each level is scaled to unit length
 */
public record Pyramid(Pooling.Kind kind, List<Integer> levels, boolean unitLevels) implements Transform {

    @Override
    public Matrix forward(Matrix maps, Grid grid) {
        return levels.stream()
                .map(level -> pooled(maps, Regions.divided(kind, level, grid)))
                .map(level -> unitLevels ? level.unitRows() : level)
                .reduce(Matrix::beside)
                .orElseThrow();
    }

    @Override
    public Matrix backward(Matrix maps, Grid grid, Matrix gradient) {
        Matrix total = maps.scaled(0);
        int start = 0;
        for (int level : levels) {
            Regions regions = Regions.divided(kind, level, grid);
            int end = start + level * level * maps.columns();
            Matrix share = gradient.columnRange(start, end);
            if (unitLevels) {
                share = new UnitLength().backward(pooled(maps, regions), Grid.POINT, share);
            }
            total = total.plus(maps.unpooled(regions, share.reshaped(share.rows() * level * level, maps.columns())));
            start = end;
        }
        return total;
    }

    private static Matrix pooled(Matrix maps, Regions regions) {
        return maps.pooled(regions)
                .reshaped(
                        maps.rows() / regions.input().cells(), regions.output().cells() * maps.columns());
    }

    /** The cells divide the whole maps, so only a mask that keeps or drops whole samples can be passed on. */
    @Override
    public INDArray mask(INDArray mask) {
        if (mask.rank() != 4) {
            return mask;
        }
        INDArray samples = mask.max(1, 2, 3);
        if (!samples.equals(mask.min(1, 2, 3))) {
            throw new IllegalArgumentException("PyramidPoolingLayer cannot leave out masked positions."
                    + " Crop the images, or use GlobalPoolingLayer.");
        }
        return samples.reshape(mask.size(0), 1);
    }
}
