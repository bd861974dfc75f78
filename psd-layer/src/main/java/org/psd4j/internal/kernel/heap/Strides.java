package org.psd4j.internal.kernel.heap;

import java.util.Arrays;

/** Offsets made by three nested counters, such as image, row and column. The outermost has no end. */
record Strides(int outerStride, int middleCount, int middleStride, int innerCount, int innerStride) {

    static Strides straight(int stride) {
        return new Strides(stride, 1, 0, 1, 0);
    }

    /** How many of the offsets from {@code at} on are consecutive. */
    static int runAt(int[] offsets, int at) {
        int run = 1;
        while (at + run < offsets.length && offsets[at + run] == offsets[at] + run) {
            run++;
        }
        return run;
    }

    int offset(int index) {
        if (innerCount == 1 && middleCount == 1) {
            return index * outerStride;
        }
        int line = index / innerCount;
        return line / middleCount * outerStride + line % middleCount * middleStride + index % innerCount * innerStride;
    }

    int[] offsets(int from, int to) {
        return offsets(from, to, to - from);
    }

    /** The offsets {@code from} up to {@code to}, the last repeated to fill the given length. */
    int[] offsets(int from, int to, int length) {
        int[] offsets = new int[length];
        int count = to - from;
        if (innerCount == 1 && middleCount == 1) {
            for (int i = 0; i < count; i++) {
                offsets[i] = (from + i) * outerStride;
            }
        } else {
            for (int i = 0; i < count; ) {
                int run = Math.min(count - i, innerCount - (from + i) % innerCount);
                int start = offset(from + i);
                for (int j = 0; j < run; j++) {
                    offsets[i + j] = start + j * innerStride;
                }
                i += run;
            }
        }
        Arrays.fill(offsets, count, length, offsets[count - 1]);
        return offsets;
    }
}
