package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;
import org.psd4j.spi.Workers;

/** Works a block of rows at a time, so that each is summed, moved, rescaled and packed while it is in the cache. */
record HeapVariable(HeapMatrix value) implements Variable {
    /** Whole tiles of a gradient, and whole panels of the transpose. */
    private static final int BLOCK_ROWS = 48;

    @Override
    public void set(Matrix values) {
        int stride = value.stride();
        change((from, to) -> System.arraycopy(
                HeapMatrix.dataOf(values), from * stride, value.data(), from * stride, (to - from) * stride));
    }

    @Override
    public void setRows(int[] rows, Matrix values) {
        int stride = value.stride();
        Workers.Chunk repack = value.packed().changing();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(HeapMatrix.dataOf(values), i * stride, value.data(), rows[i] * stride, stride);
            repack.run(rows[i], rows[i] + 1);
        }
    }

    @Override
    public void descend(Derivative gradient, Variable mean, Variable meanSquare, AdamStep step) {
        GradientRows rows = GradientRows.of(gradient);
        float[] m = HeapMatrix.dataOf(mean.value());
        float[] v = HeapMatrix.dataOf(meanSquare.value());
        int stride = value.stride();
        change((from, to) -> {
            float[] lanes = new float[LANES];
            float[] g = Scratch.MAPS.atLeast((to - from) * stride);
            rows.write(from, to, g);
            for (int at = from * stride; at < to * stride; at += stride) {
                Loops.STEPS.adam(g, at - from * stride, value, m, v, at, step, lanes);
                double square = Simd.sumLanes(lanes, 0);
                if (step.unitRows() && square > 0) {
                    Loops.FLAT.scale(value.data(), (float) (1 / Math.sqrt(square)), value.data(), at, at + stride);
                }
            }
        });
    }

    private void change(Workers.Chunk edit) {
        Workers.Chunk repack = value.packed().changing();
        value.inBands((from, to) -> {
            for (int first = from; first < to; first += BLOCK_ROWS) {
                int end = Math.min(to, first + BLOCK_ROWS);
                edit.run(first, end);
                repack.run(first, end);
            }
        });
    }
}
