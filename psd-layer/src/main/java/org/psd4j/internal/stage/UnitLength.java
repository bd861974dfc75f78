package org.psd4j.internal.stage;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/** Divides each row by its length; a zero row stays zero. */
public record UnitLength() implements Transform {

    @Override
    public Matrix forward(Matrix rows, Grid grid) {
        return rows.unitRows();
    }

    @Override
    public Matrix backward(Matrix rows, Grid grid, Matrix gradient) {
        double[] inverse = Vectors.map(rows.rowDots(rows), square -> square > 0 ? 1 / Math.sqrt(square) : 0);
        Matrix unit = rows.scaleRows(inverse);
        return gradient.minus(unit.scaleRows(gradient.rowDots(unit))).scaleRows(inverse);
    }
}
