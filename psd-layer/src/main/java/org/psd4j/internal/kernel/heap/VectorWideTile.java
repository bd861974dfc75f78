package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;
import static org.psd4j.internal.kernel.heap.VectorProducts.PITCH;

import jdk.incubator.vector.FloatVector;

/**
 * The innermost loop of products on processors with 32 vector registers: six rows by four vectors of the result, held
 * in registers throughout. The sums are named one by one because vectors in an array would not stay there.
 */
final class VectorWideTile {
    static final int ROWS = 6;

    private static final int WIDTH = 4 * LANES;
    private static final float[] ZEROS = new float[WIDTH];

    private VectorWideTile() {}

    /**
     * Sets c = a · b, or c += a · b if {@code adds}. The rows of a are packed, and {@code depth} values of each from
     * {@code row} on are used; b is a panel from {@code bAt} on; row r of c begins at {@code cStarts[row + r] + cAt}.
     */
    static void multiply(
            float[] a, int row, int depth, float[] b, int bAt, float[] c, int[] cStarts, int cAt, boolean adds) {
        int aAt = row * PITCH;
        float[] from = adds ? c : ZEROS;
        int out = adds ? cStarts[row] + cAt : 0;
        FloatVector s00 = fromArray(SPECIES, from, out);
        FloatVector s01 = fromArray(SPECIES, from, out + LANES);
        FloatVector s02 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s03 = fromArray(SPECIES, from, out + 3 * LANES);
        out = adds ? cStarts[row + 1] + cAt : 0;
        FloatVector s10 = fromArray(SPECIES, from, out);
        FloatVector s11 = fromArray(SPECIES, from, out + LANES);
        FloatVector s12 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s13 = fromArray(SPECIES, from, out + 3 * LANES);
        out = adds ? cStarts[row + 2] + cAt : 0;
        FloatVector s20 = fromArray(SPECIES, from, out);
        FloatVector s21 = fromArray(SPECIES, from, out + LANES);
        FloatVector s22 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s23 = fromArray(SPECIES, from, out + 3 * LANES);
        out = adds ? cStarts[row + 3] + cAt : 0;
        FloatVector s30 = fromArray(SPECIES, from, out);
        FloatVector s31 = fromArray(SPECIES, from, out + LANES);
        FloatVector s32 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s33 = fromArray(SPECIES, from, out + 3 * LANES);
        out = adds ? cStarts[row + 4] + cAt : 0;
        FloatVector s40 = fromArray(SPECIES, from, out);
        FloatVector s41 = fromArray(SPECIES, from, out + LANES);
        FloatVector s42 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s43 = fromArray(SPECIES, from, out + 3 * LANES);
        out = adds ? cStarts[row + 5] + cAt : 0;
        FloatVector s50 = fromArray(SPECIES, from, out);
        FloatVector s51 = fromArray(SPECIES, from, out + LANES);
        FloatVector s52 = fromArray(SPECIES, from, out + 2 * LANES);
        FloatVector s53 = fromArray(SPECIES, from, out + 3 * LANES);
        for (int k = 0; k < depth; k++) {
            // One constant scales k. Java 17 would check the bounds at every step of k * 4 * LANES.
            int at = bAt + k * WIDTH;
            FloatVector b0 = fromArray(SPECIES, b, at);
            FloatVector b1 = fromArray(SPECIES, b, at + LANES);
            FloatVector b2 = fromArray(SPECIES, b, at + 2 * LANES);
            FloatVector b3 = fromArray(SPECIES, b, at + 3 * LANES);
            FloatVector x = broadcast(SPECIES, a[aAt + k]);
            s00 = x.fma(b0, s00);
            s01 = x.fma(b1, s01);
            s02 = x.fma(b2, s02);
            s03 = x.fma(b3, s03);
            x = broadcast(SPECIES, a[aAt + k + PITCH]);
            s10 = x.fma(b0, s10);
            s11 = x.fma(b1, s11);
            s12 = x.fma(b2, s12);
            s13 = x.fma(b3, s13);
            x = broadcast(SPECIES, a[aAt + k + 2 * PITCH]);
            s20 = x.fma(b0, s20);
            s21 = x.fma(b1, s21);
            s22 = x.fma(b2, s22);
            s23 = x.fma(b3, s23);
            x = broadcast(SPECIES, a[aAt + k + 3 * PITCH]);
            s30 = x.fma(b0, s30);
            s31 = x.fma(b1, s31);
            s32 = x.fma(b2, s32);
            s33 = x.fma(b3, s33);
            x = broadcast(SPECIES, a[aAt + k + 4 * PITCH]);
            s40 = x.fma(b0, s40);
            s41 = x.fma(b1, s41);
            s42 = x.fma(b2, s42);
            s43 = x.fma(b3, s43);
            x = broadcast(SPECIES, a[aAt + k + 5 * PITCH]);
            s50 = x.fma(b0, s50);
            s51 = x.fma(b1, s51);
            s52 = x.fma(b2, s52);
            s53 = x.fma(b3, s53);
        }
        out = cStarts[row] + cAt;
        s00.intoArray(c, out);
        s01.intoArray(c, out + LANES);
        s02.intoArray(c, out + 2 * LANES);
        s03.intoArray(c, out + 3 * LANES);
        out = cStarts[row + 1] + cAt;
        s10.intoArray(c, out);
        s11.intoArray(c, out + LANES);
        s12.intoArray(c, out + 2 * LANES);
        s13.intoArray(c, out + 3 * LANES);
        out = cStarts[row + 2] + cAt;
        s20.intoArray(c, out);
        s21.intoArray(c, out + LANES);
        s22.intoArray(c, out + 2 * LANES);
        s23.intoArray(c, out + 3 * LANES);
        out = cStarts[row + 3] + cAt;
        s30.intoArray(c, out);
        s31.intoArray(c, out + LANES);
        s32.intoArray(c, out + 2 * LANES);
        s33.intoArray(c, out + 3 * LANES);
        out = cStarts[row + 4] + cAt;
        s40.intoArray(c, out);
        s41.intoArray(c, out + LANES);
        s42.intoArray(c, out + 2 * LANES);
        s43.intoArray(c, out + 3 * LANES);
        out = cStarts[row + 5] + cAt;
        s50.intoArray(c, out);
        s51.intoArray(c, out + LANES);
        s52.intoArray(c, out + 2 * LANES);
        s53.intoArray(c, out + 3 * LANES);
    }
}
