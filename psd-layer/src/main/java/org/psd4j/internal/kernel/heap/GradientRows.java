package org.psd4j.internal.kernel.heap;

import java.util.List;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.WeightedSums;

/** Gives a gradient a few rows at a time, so that a large one need never leave the cache. */
interface GradientRows {
    /** Writes rows {@code from} up to {@code to} to the start of {@code out}. */
    void write(int from, int to, float[] out);

    static GradientRows of(Derivative gradient) {
        if (!(gradient instanceof WeightedSums sums)) {
            HeapMatrix whole = (HeapMatrix) gradient.dense();
            return (from, to, out) ->
                    System.arraycopy(whole.data(), from * whole.stride(), out, 0, (to - from) * whole.stride());
        }
        HeapKernels kernels = new HeapKernels();
        List<WeightedSums.Term> terms = sums.terms();
        HeapMatrix inputs = (HeapMatrix)
                kernels.stack(terms.stream().map(WeightedSums.Term::inputs).toList());
        if (terms.get(0).weights() instanceof SparseMatrix) {
            return new SparseRows(
                    terms.stream().map(term -> (SparseMatrix) term.weights()).toList(), inputs);
        }
        Matrix weights =
                kernels.stack(terms.stream().map(term -> term.weights().dense()).toList());
        CodeProduct product = new CodeProduct((HeapMatrix) weights.transposed(), inputs);
        boolean[] none = new boolean[weights.columns()];
        return (from, to, out) -> product.multiply(from, to, none, out, 0);
    }
}
