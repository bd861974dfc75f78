package org.psd4j.internal.kernel.heap;

import java.util.Arrays;

/** Buffers that each thread uses again and again, since a new array is zeroed and lies outside the cache. */
enum Scratch {
    INPUTS,
    PACKED_ROWS,
    STRIP,
    MAPS,
    LINES,
    TRANSFORMED_INPUTS,
    TRANSFORMED_SUMS;

    /** Larger buffers are not worth holding on to. */
    private static final int LARGEST_KEPT = 1 << 20;

    private static final ThreadLocal<float[][]> BUFFERS = ThreadLocal.withInitial(() -> new float[values().length][0]);

    private static final ThreadLocal<float[][]> SEPARATE_LINES = ThreadLocal.withInitial(() -> new float[0][]);

    /** Returns at least this many of this thread's separate arrays, each at least this long. */
    static float[][] lines(int count, int length) {
        float[][] lines = SEPARATE_LINES.get();
        if (lines.length < count) {
            lines = Arrays.copyOf(lines, count);
            SEPARATE_LINES.set(lines);
        }
        for (int line = 0; line < count; line++) {
            if (lines[line] == null || lines[line].length < length) {
                lines[line] = new float[length];
            }
        }
        return lines;
    }

    /** Returns this thread's buffer, with whatever its last user left in it. */
    float[] atLeast(int length) {
        float[][] buffers = BUFFERS.get();
        if (length > LARGEST_KEPT) {
            return new float[length];
        }
        if (buffers[ordinal()].length < length) {
            buffers[ordinal()] = new float[length];
        }
        return buffers[ordinal()];
    }
}
