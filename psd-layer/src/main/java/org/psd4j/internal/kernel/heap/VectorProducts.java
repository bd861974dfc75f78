package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

/**
 * Products in register tiles. The narrow tile is the faster, but reads a packed copy of the left side. Where the result
 * is only one wide tile across, that copy would not pay, so the wide tile reads the left side in place.
 */
final class VectorProducts extends Products {
    /** The most values in a row. It keeps a panel's share of a block within the first-level cache. */
    static final int DEPTH = 200;

    /** Leaves room for two vectors after a row's last value. */
    static final int PITCH = DEPTH + 2 * LANES;

    /** Only AVX-512 is known from its width to have the registers for wide tiles. Tests ask for them anywhere. */
    private static final boolean WIDE_TILES =
            Boolean.parseBoolean(System.getProperty("psd4j.test.wideTiles", "" + (LANES >= 16)));

    @Override
    int blockRows() {
        return 144;
    }

    @Override
    int panelWidth(int stride) {
        return WIDE_TILES && stride == 4 * LANES ? stride : 2 * LANES;
    }

    @Override
    void multiply(
            StridedRows left,
            int[] starts,
            int[] outStarts,
            int count,
            Panels right,
            int from,
            int to,
            float[] out,
            int outAt) {
        float[] data = left.data();
        int columns = left.columns();
        for (int depth = 0; depth < columns; depth += DEPTH) {
            int[] steps = left.across().offsets(depth, Math.min(columns, depth + DEPTH));
            boolean adds = depth > 0;
            if (right.width() == 4 * LANES) {
                int panel = right.indexOf(depth, 0);
                for (int row = 0; row < count; row += VectorWideTile.ROWS) {
                    VectorWideTile.multiply(data, starts, row, steps, right.data(), panel, out, outStarts, outAt, adds);
                }
                continue;
            }
            float[] packed = pack(
                    data, starts, StridedRows.ceilDiv(count, VectorNarrowTile.ROWS) * VectorNarrowTile.ROWS, steps);
            for (int column = from; column < to; column += 2 * LANES) {
                int panel = right.indexOf(depth, column);
                for (int row = 0; row < count; row += VectorNarrowTile.ROWS) {
                    VectorNarrowTile.multiply(
                            packed, row, steps.length, right.data(), panel, out, outStarts, outAt + column, adds);
                }
            }
        }
    }

    /** Returns this thread's buffer, with {@code data[starts[row] + steps[k]]} at {@code row * PITCH + k}. */
    private static float[] pack(float[] data, int[] starts, int rows, int[] steps) {
        float[] packed = Scratch.PACKED_ROWS.atLeast(rows * PITCH);
        for (int k = 0, run; k < steps.length; k += run) {
            run = Strides.runAt(steps, k);
            if (run == 1) {
                copyValues(data, starts, rows, steps[k], packed, k);
            } else {
                copyRuns(data, starts, rows, steps[k], packed, k, run);
            }
        }
        return packed;
    }

    private static void copyValues(float[] data, int[] starts, int rows, int step, float[] packed, int k) {
        for (int row = 0; row < rows; row++) {
            packed[row * PITCH + k] = data[starts[row] + step];
        }
    }

    /** Two vectors may bring more than {@code run} values. The next run overwrites the rest. */
    private static void copyRuns(float[] data, int[] starts, int rows, int step, float[] packed, int k, int run) {
        for (int row = 0; row < rows; row++) {
            int from = starts[row] + step;
            int to = row * PITCH + k;
            if (run <= 2 * LANES && from <= data.length - 2 * LANES) {
                fromArray(SPECIES, data, from).intoArray(packed, to);
                fromArray(SPECIES, data, from + LANES).intoArray(packed, to + LANES);
            } else {
                System.arraycopy(data, from, packed, to, run);
            }
        }
    }
}
