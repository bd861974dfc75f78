package org.psd4j.internal.kernel.vector;

/** Buffers that each thread uses again and again, since a new array is zeroed and lies outside the cache. */
enum Scratch {
    INPUTS,
    PACKED_ROWS,
    MAPS,
    LINES,
    TRANSFORMED_INPUTS,
    TRANSFORMED_SUMS;

    /** Larger buffers are not worth holding on to. */
    private static final int LARGEST_KEPT = 1 << 20;

    private static final ThreadLocal<float[][]> BUFFERS = ThreadLocal.withInitial(() -> new float[values().length][0]);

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
