package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;
import org.psd4j.internal.kernel.FusedPredictor;

/**
 * Computes a·s + c·tanh s with s = x + d, which covers both encoders with no branch. Each array has a value for every
 * column of a padded row.
 */
record Nonlinearity(float[] d, float[] a, float[] c, boolean absolute) {
    static final Nonlinearity TANH = new Nonlinearity(new float[LANES], new float[LANES], ones(), false);

    static Nonlinearity of(FusedPredictor f) {
        return new Nonlinearity(
                HeapMatrix.dataOf(f.bias()),
                HeapMatrix.dataOf(f.gain().scaled(f.linear())),
                HeapMatrix.dataOf(f.gain().scaled(f.curved())),
                f.absolute());
    }

    /** Transforms the rows from {@code start} up to {@code end}. The two arrays may be one. */
    void apply(float[] x, float[] out, int start, int end) {
        Loops.STEPS.activate(this, x, out, start, end);
    }

    private static float[] ones() {
        float[] ones = new float[LANES];
        Arrays.fill(ones, 1);
        return ones;
    }
}
