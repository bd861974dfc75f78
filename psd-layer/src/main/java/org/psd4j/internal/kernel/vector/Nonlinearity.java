package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import org.psd4j.internal.kernel.FusedPredictor;

/**
 * Computes a·s + c·tanh s with s = x + d, which covers both encoders with no branch. Each array has a value for every
 * column of a padded row.
 */
record Nonlinearity(float[] d, float[] a, float[] c, boolean absolute) {
    static final Nonlinearity TANH = new Nonlinearity(new float[LANES], new float[LANES], ones(), false);

    /** Beyond this, tanh rounds to ±1. */
    private static final int LIMIT = Float.floatToIntBits(9);

    private static final int SIGN_BIT = Integer.MIN_VALUE;
    /** Rows are walked column by column, so a block of them has to fit the first-level cache. */
    private static final int BLOCK_VALUES = 4096;

    static Nonlinearity of(FusedPredictor f) {
        return new Nonlinearity(
                HeapMatrix.dataOf(f.bias()),
                HeapMatrix.dataOf(f.gain().scaled(f.linear())),
                HeapMatrix.dataOf(f.gain().scaled(f.curved())),
                f.absolute());
    }

    /** Transforms the rows from {@code start} up to {@code end}. The two arrays may be one. */
    void apply(float[] x, float[] out, int start, int end) {
        int block = d.length * Math.max(8, BLOCK_VALUES / d.length);
        for (int row = start; row < end; row += block) {
            for (int column = 0; column < d.length; column += LANES) {
                applyDown(x, out, row + column, Math.min(end, row + block), column);
            }
        }
    }

    /** The tanh is a minimax rational fit on [0, 9], with a relative error of 2.2e-8 before rounding. */
    private void applyDown(float[] x, float[] out, int start, int end, int column) {
        FloatVector bias = fromArray(SPECIES, d, column);
        FloatVector linear = fromArray(SPECIES, a, column);
        FloatVector curved = fromArray(SPECIES, c, column);
        int keptBits = absolute ? ~SIGN_BIT : -1;
        for (int at = start, stride = d.length; at < end; at += stride) {
            FloatVector s = fromArray(SPECIES, x, at).add(bias);
            // Magnitudes order as their bits do, and Java's minimum is far cheaper for integers than for floats.
            IntVector bits = s.reinterpretAsInts();
            FloatVector t =
                    bits.and(~SIGN_BIT).min(LIMIT).or(bits.and(SIGN_BIT)).reinterpretAsFloats();
            FloatVector square = t.mul(t);
            FloatVector p = square.fma(1.3418823e-8f, 2.066055e-5f).fma(square, broadcast(SPECIES, 3.498953e-3f));
            p = p.fma(square, broadcast(SPECIES, 0.13383944f)).fma(square, broadcast(SPECIES, 1));
            FloatVector q = square.fma(7.804323e-7f, 3.290968e-4f).fma(square, broadcast(SPECIES, 2.5890043e-2f));
            q = q.fma(square, broadcast(SPECIES, 0.46717265f)).fma(square, broadcast(SPECIES, 1));
            FloatVector code = s.fma(linear, t.mul(curved).mul(p).div(q));
            code.reinterpretAsInts().and(keptBits).reinterpretAsFloats().intoArray(out, at);
        }
    }

    private static float[] ones() {
        float[] ones = new float[LANES];
        Arrays.fill(ones, 1);
        return ones;
    }
}
