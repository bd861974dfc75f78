package org.psd4j.internal.kernel.heap;

import java.util.List;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;

/** The product weightsᵀ · inputs for sparse weights, which are sorted by unit so that any row can be summed. */
final class SparseRows implements GradientRows {
    private final HeapMatrix inputs;
    private final int[] starts;
    private final float[] weights;
    private final int[] offsets;

    /** The {@code parts} weigh the rows of the inputs, one part after another. */
    SparseRows(List<SparseMatrix> parts, HeapMatrix inputs) {
        this.inputs = inputs;
        int units = parts.get(0).units();
        starts = new int[units + 1];
        for (SparseMatrix part : parts) {
            for (int unit : part.support().indices()) {
                starts[unit + 1]++;
            }
        }
        for (int unit = 0; unit < units; unit++) {
            starts[unit + 1] += starts[unit];
        }
        weights = new float[starts[units]];
        offsets = new int[weights.length];
        int[] next = starts.clone();
        int firstRow = 0;
        for (SparseMatrix part : parts) {
            sort(part.support(), (HeapMatrix) part.values(), firstRow, next);
            firstRow += part.support().rows();
        }
    }

    private void sort(Support support, HeapMatrix values, int firstRow, int[] next) {
        for (int row = 0, held = 0; row < support.rows(); row++) {
            for (int place = 0; place < support.active(); place++) {
                int at = next[support.indices()[held++]]++;
                weights[at] = values.data()[row * values.stride() + place];
                offsets[at] = (firstRow + row) * inputs.stride();
            }
        }
    }

    @Override
    public void write(int from, int to, float[] out) {
        int stride = inputs.stride();
        for (int unit = from; unit < to; unit++) {
            Loops.ROWS.combine(
                    inputs.data(),
                    offsets,
                    weights,
                    starts[unit],
                    starts[unit + 1],
                    out,
                    (unit - from) * stride,
                    stride);
        }
    }
}
