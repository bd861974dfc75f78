package org.psd4j.internal.kernel;

import java.util.Arrays;

/**
 * Which units each row of sparse codes holds: the same number for every row, and no unit twice.
 *
 * @param indices {@code active} units for each row, row after row
 * @param units how many there are to choose from
 */
public record Support(int[] indices, int rows, int active, int units) {
    /** No units for any row. */
    public static Support empty(int rows, int units) {
        return new Support(new int[0], rows, 0, units);
    }

    public int[] row(int row) {
        return Arrays.copyOfRange(indices, row * active, (row + 1) * active);
    }

    /** Returns this support with room, for the caller to fill, for more units at the end of each row. */
    public Support widened(int more) {
        int[] wider = new int[Math.multiplyExact(rows, active + more)];
        for (int row = 0; row < rows; row++) {
            System.arraycopy(indices, row * active, wider, row * (active + more), active);
        }
        return new Support(wider, rows, active + more, units);
    }

    /** Returns the support of the given rows. */
    public Support select(int[] chosen) {
        return new Support(
                Arrays.stream(chosen).flatMap(row -> Arrays.stream(row(row))).toArray(), chosen.length, active, units);
    }
}
