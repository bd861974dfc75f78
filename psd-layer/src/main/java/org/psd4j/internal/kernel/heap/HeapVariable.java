package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseProduct;
import org.psd4j.internal.kernel.Variable;

/** Adam's step, one row at a time, so that a row is rescaled while it is still in the cache. */
record HeapVariable(HeapMatrix value) implements Variable {
    @Override
    public void set(Matrix values) {
        System.arraycopy(HeapMatrix.dataOf(values), 0, value.data(), 0, value.data().length);
        value.changed();
    }

    @Override
    public void setRows(int[] rows, Matrix values) {
        int stride = value.stride();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(HeapMatrix.dataOf(values), i * stride, value.data(), rows[i] * stride, stride);
        }
        value.changed();
    }

    @Override
    public void descend(Derivative gradient, Variable mean, Variable meanSquare, AdamStep step) {
        SparseRows sparse = gradient instanceof SparseProduct product ? new SparseRows(product, value.rows()) : null;
        float[] dense = sparse == null ? HeapMatrix.dataOf(gradient.dense()) : null;
        float[] m = HeapMatrix.dataOf(mean.value());
        float[] v = HeapMatrix.dataOf(meanSquare.value());
        int stride = value.stride();
        value.inBands((from, to) -> {
            float[] lanes = new float[LANES];
            float[] g = dense != null ? dense : new float[stride];
            for (int row = from, at = from * stride; row < to; row++, at += stride) {
                if (sparse != null) {
                    sparse.sum(row, g);
                }

                Loops.STEPS.adam(g, sparse != null ? 0 : at, value, m, v, at, step, lanes);
                double square = Simd.sumLanes(lanes, 0);
                if (step.unitRows() && square > 0) {
                    Loops.FLAT.scale(value.data(), (float) (1 / Math.sqrt(square)), value.data(), at, at + stride);
                }
            }
        });
        value.changed();
    }
}
