package org.psd4j.internal.kernel.heap;

import java.util.Arrays;
import java.util.List;
import org.psd4j.internal.kernel.SparseProduct;
import org.psd4j.internal.kernel.Support;

/** A {@link SparseProduct} sorted by unit, so that each of its rows can be summed when it is needed. */
final class SparseRows {
    private final int[] starts;
    private final float[] weights;
    private final int[] sources;
    private final int[] offsets;
    private final float[][] inputs;

    SparseRows(SparseProduct product, int units) {
        List<SparseProduct.Term> terms = product.terms();
        starts = new int[units + 1];
        for (SparseProduct.Term term : terms) {
            for (int unit : term.weights().support().indices()) {
                starts[unit + 1]++;
            }
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        weights = new float[starts[units]];
        sources = new int[weights.length];
        offsets = new int[weights.length];
        inputs = terms.stream().map(term -> HeapMatrix.dataOf(term.inputs())).toArray(float[][]::new);
        int[] next = starts.clone();
        for (int source = 0; source < inputs.length; source++) {
            Support support = terms.get(source).weights().support();
            HeapMatrix values = (HeapMatrix) terms.get(source).weights().values();
            int stride = ((HeapMatrix) terms.get(source).inputs()).stride();
            for (int row = 0, held = 0; row < support.rows(); row++) {
                for (int place = 0; place < support.active(); place++) {
                    int at = next[support.indices()[held++]]++;
                    weights[at] = values.data()[row * values.stride() + place];
                    sources[at] = source;
                    offsets[at] = row * stride;
                }
            }
        }
    }

    /** Writes one unit's row. */
    void sum(int unit, float[] out) {
        Arrays.fill(out, 0);
        for (int at = starts[unit]; at < starts[unit + 1]; at++) {
            Loops.FLAT.accumulate(inputs[sources[at]], offsets[at], weights[at], out, 0, out.length);
        }
    }
}
