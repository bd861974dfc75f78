package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

/** Copies a block of a product's left side into rows that lie a constant distance apart. */
final class PackedRows {
    /** The most values in a row. It keeps a panel's share of a block within the first-level cache. */
    static final int DEPTH = 96;

    /** Leaves room for two vectors after a row's last value. */
    static final int PITCH = DEPTH + 2 * LANES;

    private PackedRows() {}

    /** Returns this thread's buffer, with {@code data[starts[row] + steps[k]]} at {@code row * PITCH + k}. */
    static float[] of(float[] data, int[] starts, int rows, int[] steps) {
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
