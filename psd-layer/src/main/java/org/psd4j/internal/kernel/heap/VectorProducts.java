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

    /** A packed left side of up to this many values stays near enough for strips to pay. */
    private static final int MOST_PACKED = 1 << 18;

    /** The columns of a strip: a multiple of every panel's width. */
    private static final int STRIP = 256;

    private static final int STRIP_PITCH = STRIP + 2 * LANES;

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
        int slices = StridedRows.ceilDiv(columns, DEPTH);
        int slice = StridedRows.ceilDiv(columns, slices);
        boolean inStrips = slices > 1 && to - from >= STRIP && slices * rows * PITCH <= MOST_PACKED;
        float[] packed = Scratch.PACKED_ROWS.atLeast((inStrips ? slices : 1) * rows * PITCH);
        for (int depth = 0; depth < columns; depth += slice) {
            int[] steps = left.across().offsets(depth, Math.min(columns, depth + slice));
            pack(left.data(), starts, rows, steps, packed, inStrips ? depth / slice * rows * PITCH : 0);
            for (int column = from; column < to && !inStrips; column += right.widthAt(column)) {
                tiles(packed, 0, count, depth, steps.length, right, column, out, outStarts, outAt + column);
            }
        }
        for (int first = from; first < to && inStrips; first += STRIP) {
            int width = Math.min(STRIP, to - first);
            float[] sums = strip(packed, rows, count, slice, right, first, width);
            for (int row = 0; row < count; row++) {
                System.arraycopy(sums, row * STRIP_PITCH, out, outAt + outStarts[row] + first, width);
            }
        }
    }

    /**
     * Sums some columns of a wide product in a compact buffer, given all slices of the left side. In the result itself
     * the rows lie so far apart that they leave the cache between one slice and the next.
     */
    private static float[] strip(float[] packed, int rows, int count, int slice, Panels right, int first, int width) {
        float[] sums = Scratch.STRIP.atLeast(rows * STRIP_PITCH);
        int[] starts = new int[StridedRows.ceilDiv(right.rows(), slice) * rows];
        for (int row = 0; row < starts.length; row++) {
            starts[row] = row < rows ? row * STRIP_PITCH : starts[row - rows];
        }
        for (int column = first; column < first + width; column += right.widthAt(column)) {
            for (int depth = 0; depth < right.rows(); depth += slice) {
                tiles(
                        packed,
                        depth / slice * rows,
                        count,
                        depth,
                        Math.min(slice, right.rows() - depth),
                        right,
                        column,
                        sums,
                        starts,
                        column - first);
            }
        }
        return sums;
    }

    /** Multiplies {@code count} packed rows by {@code length} rows of one panel. Below its top, it adds to the sums. */
    private static void tiles(
            float[] packed,
            int firstRow,
            int count,
            int depth,
            int length,
            Panels right,
            int column,
            float[] out,
            int[] outStarts,
            int outAt) {
        int panel = right.indexOf(depth, column);
        if (right.widthAt(column) == 4 * LANES) {
            for (int row = firstRow; row < firstRow + count; row += VectorWideTile.ROWS) {
                VectorWideTile.multiply(packed, row, length, right.data(), panel, out, outStarts, outAt, depth > 0);
            }
        } else {
            for (int row = firstRow; row < firstRow + count; row += VectorNarrowTile.ROWS) {
                VectorNarrowTile.multiply(packed, row, length, right.data(), panel, out, outStarts, outAt, depth > 0);
            }
        }
    }

    /** Puts {@code data[starts[row] + steps[k]]} at {@code at + row * PITCH + k}. */
    private static void pack(float[] data, int[] starts, int rows, int[] steps, float[] packed, int at) {
        for (int k = 0, run; k < steps.length; k += run) {
            run = Strides.runAt(steps, k);
            if (run == 1) {
                copyValues(data, starts, rows, steps[k], packed, at + k);
            } else {
                copyRuns(data, starts, rows, steps[k], packed, at + k, run);
            }
        }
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
