package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

/** Products in register tiles, which read a packed copy of the left side so that its bounds checks leave their loop. */
final class VectorProducts extends Products {
    /** Only AVX-512 is known from its width to have the registers for wide tiles. Tests ask for them anywhere. */
    private static final boolean WIDE_TILES =
            Boolean.parseBoolean(System.getProperty("psd4j.test.wideTiles", "" + (LANES >= 16)));

    /** The most values in a row. It keeps a panel's share of a block within the first-level cache. */
    static final int DEPTH = WIDE_TILES ? 128 : 256;

    /** Leaves room for two vectors after a row's last value. */
    static final int PITCH = DEPTH + 2 * LANES;

    @Override
    int blockRows() {
        return 144;
    }

    @Override
    int panelWidth(int stride) {
        return Math.min(stride, WIDE_TILES ? 4 * LANES : 2 * LANES);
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
        int rows = StridedRows.ceilDiv(count, StridedRows.TILE_ROWS) * StridedRows.TILE_ROWS;
        int columns = left.columns();
        int slice = StridedRows.ceilDiv(columns, StridedRows.ceilDiv(columns, DEPTH));
        for (int depth = 0; depth < columns; depth += slice) {
            int[] steps = left.across().offsets(depth, Math.min(columns, depth + slice));
            boolean adds = depth > 0;
            float[] packed = pack(left.data(), starts, rows, steps);
            for (int column = from; column < to; column += right.widthAt(column)) {
                int panel = right.indexOf(depth, column);
                if (right.widthAt(column) == 4 * LANES) {
                    for (int row = 0; row < count; row += VectorWideTile.ROWS) {
                        VectorWideTile.multiply(
                                packed, row, steps.length, right.data(), panel, out, outStarts, outAt + column, adds);
                    }
                } else {
                    for (int row = 0; row < count; row += VectorNarrowTile.ROWS) {
                        VectorNarrowTile.multiply(
                                packed, row, steps.length, right.data(), panel, out, outStarts, outAt + column, adds);
                    }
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
            if (run <= LANES && from <= data.length - LANES) {
                fromArray(SPECIES, data, from).intoArray(packed, to);
            } else if (run <= 2 * LANES && from <= data.length - 2 * LANES) {
                fromArray(SPECIES, data, from).intoArray(packed, to);
                fromArray(SPECIES, data, from + LANES).intoArray(packed, to + LANES);
            } else {
                System.arraycopy(data, from, packed, to, run);
            }
        }
    }
}
