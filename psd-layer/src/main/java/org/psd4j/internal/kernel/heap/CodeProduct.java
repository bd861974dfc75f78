package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

/**
 * A product whose left side may hold many zeros, as codes do. A row with few enough values adds up just the rows of the
 * right side that they weigh. Each row chooses for itself, so its result does not depend on the others.
 */
record CodeProduct(HeapMatrix codes, HeapMatrix right) {
    /** With fewer vectors in a row of the result, finding the values costs as much as multiplying the zeros. */
    private static final int LEAST_VECTORS = 8;

    // The sizes, in floats, of a right side that stays in the first cache, and in the second.
    private static final int SMALL = 1 << 13;
    private static final int MEDIUM = 1 << 17;

    /** Writes each row of the product that is not {@code skipped} to the same row of {@code out}. */
    void multiply(boolean[] skipped, float[] out) {
        codes.strided().forEachBlock(right.stride(), (from, to) -> multiply(from, to, skipped, out, from));
    }

    /** The same for rows {@code from} up to {@code to}, of which the first goes to row {@code outRow}. */
    void multiply(int from, int to, boolean[] skipped, float[] out, int outRow) {
        int most = mostValues();
        int[] offsets = new int[most];
        float[] weights = new float[most];
        int[] starts = new int[to - from + StridedRows.TILE_ROWS];
        int[] outStarts = new int[starts.length];
        int dense = 0;
        for (int row = from; row < to; row++) {
            if (skipped[row]) {
                continue;
            }
            int start = row * codes.stride();
            int outStart = (outRow + row - from) * right.stride();
            int count = most > 0 ? gather(start, offsets, weights) : -1;
            if (count >= 0) {
                Loops.ROWS.combine(right.data(), offsets, weights, 0, count, out, outStart, right.stride());
            } else {
                starts[dense] = start;
                outStarts[dense++] = outStart;
            }
        }
        if (dense > 0) {
            codes.strided().multiply(starts, outStarts, dense, right.panels(), out);
        }
    }

    /** A tile uses each row of the right side several times, which counts for more the further away that row is. */
    private int mostValues() {
        int size = right.data().length;
        double share = size <= SMALL ? 0.45 : size <= MEDIUM ? 0.25 : 0.125;
        return right.stride() < LEAST_VECTORS * LANES ? 0 : (int) (share * codes.columns());
    }

    /** Lists a row's non-zero values and returns their number, or −1 if the lists are too short. */
    private int gather(int start, int[] offsets, float[] weights) {
        float[] values = codes.data();
        int stride = right.stride();
        int count = 0;
        for (int first = 0; first < codes.columns(); first += Long.SIZE) {
            long bits = Loops.ROWS.nonZeros(values, start + first, Math.min(Long.SIZE, codes.stride() - first));
            int end = count + Long.bitCount(bits);
            if (end > offsets.length) {
                return -1;
            }
            for (; count < end; count++, bits &= bits - 1) {
                int column = first + Long.numberOfTrailingZeros(bits);
                offsets[count] = column * stride;
                weights[count] = values[start + column];
            }
        }
        return count;
    }
}
