package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;
import static org.psd4j.internal.kernel.heap.VectorProducts.PITCH;

import jdk.incubator.vector.FloatVector;

/**
 * A {@link VectorWideTile} for 16 registers, and for a narrow last panel: six rows by two vectors.
 */
final class VectorNarrowTile {
    /** Java 25 runs out of registers with six rows, at half the speed. Four cost Java 17 and 21 a sixth. */
    static final int ROWS =
            Integer.getInteger("psd4j.test.tileRows", Runtime.version().feature() <= 21 ? 6 : 4);

    private static final boolean SIX = ROWS == 6;
    private static final float[] ZEROS = new float[2 * LANES];

    private VectorNarrowTile() {}

    /** As {@link VectorWideTile#multiply}, for {@code depth} values of each packed row from {@code row} on. */
    static void multiply(
            float[] a, int row, int depth, float[] b, int bAt, float[] c, int[] cStarts, int cAt, boolean adds) {
        int aAt = row * PITCH;
        float[] from = adds ? c : ZEROS;
        int out = adds ? cStarts[row] + cAt : 0;
        FloatVector s00 = fromArray(SPECIES, from, out);
        FloatVector s01 = fromArray(SPECIES, from, out + LANES);
        out = adds ? cStarts[row + 1] + cAt : 0;
        FloatVector s10 = fromArray(SPECIES, from, out);
        FloatVector s11 = fromArray(SPECIES, from, out + LANES);
        out = adds ? cStarts[row + 2] + cAt : 0;
        FloatVector s20 = fromArray(SPECIES, from, out);
        FloatVector s21 = fromArray(SPECIES, from, out + LANES);
        out = adds ? cStarts[row + 3] + cAt : 0;
        FloatVector s30 = fromArray(SPECIES, from, out);
        FloatVector s31 = fromArray(SPECIES, from, out + LANES);
        out = adds && SIX ? cStarts[row + 4] + cAt : 0;
        FloatVector s40 = fromArray(SPECIES, from, out);
        FloatVector s41 = fromArray(SPECIES, from, out + LANES);
        out = adds && SIX ? cStarts[row + 5] + cAt : 0;
        FloatVector s50 = fromArray(SPECIES, from, out);
        FloatVector s51 = fromArray(SPECIES, from, out + LANES);
        for (int k = 0; k < depth; k++) {
            // Unlike the wide tile's, this index keeps its bounds check. Without it, Java 17 runs at half speed on
            // AVX2.
            int at = bAt + k * 2 * LANES;
            FloatVector b0 = fromArray(SPECIES, b, at);
            FloatVector b1 = fromArray(SPECIES, b, at + LANES);
            FloatVector x = broadcast(SPECIES, a[aAt + k]);
            s00 = x.fma(b0, s00);
            s01 = x.fma(b1, s01);
            x = broadcast(SPECIES, a[aAt + k + PITCH]);
            s10 = x.fma(b0, s10);
            s11 = x.fma(b1, s11);
            x = broadcast(SPECIES, a[aAt + k + 2 * PITCH]);
            s20 = x.fma(b0, s20);
            s21 = x.fma(b1, s21);
            x = broadcast(SPECIES, a[aAt + k + 3 * PITCH]);
            s30 = x.fma(b0, s30);
            s31 = x.fma(b1, s31);
            if (SIX) {
                x = broadcast(SPECIES, a[aAt + k + 4 * PITCH]);
                s40 = x.fma(b0, s40);
                s41 = x.fma(b1, s41);
                x = broadcast(SPECIES, a[aAt + k + 5 * PITCH]);
                s50 = x.fma(b0, s50);
                s51 = x.fma(b1, s51);
            }
        }
        out = cStarts[row] + cAt;
        s00.intoArray(c, out);
        s01.intoArray(c, out + LANES);
        out = cStarts[row + 1] + cAt;
        s10.intoArray(c, out);
        s11.intoArray(c, out + LANES);
        out = cStarts[row + 2] + cAt;
        s20.intoArray(c, out);
        s21.intoArray(c, out + LANES);
        out = cStarts[row + 3] + cAt;
        s30.intoArray(c, out);
        s31.intoArray(c, out + LANES);
        if (SIX) {
            out = cStarts[row + 4] + cAt;
            s40.intoArray(c, out);
            s41.intoArray(c, out + LANES);
            out = cStarts[row + 5] + cAt;
            s50.intoArray(c, out);
            s51.intoArray(c, out + LANES);
        }
    }
}
