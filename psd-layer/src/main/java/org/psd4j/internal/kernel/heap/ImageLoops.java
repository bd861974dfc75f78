package org.psd4j.internal.kernel.heap;

import java.util.Arrays;

/** The loops of pooling, of adding up patches, and of {@link Winograd}'s mixing. */
class ImageLoops {
    /** Writes the mean of {@code count} rows of maps. */
    void mean(float[] maps, int start, int count, int stride, float[] out, int to) {
        for (int channel = 0; channel < stride; channel += 4) {
            float s0 = 0;
            float s1 = 0;
            float s2 = 0;
            float s3 = 0;
            for (int i = 0, at = start + channel; i < count; i++, at += stride) {
                s0 += maps[at];
                s1 += maps[at + 1];
                s2 += maps[at + 2];
                s3 += maps[at + 3];
            }
            out[to + channel] = s0 * (1f / count);
            out[to + channel + 1] = s1 * (1f / count);
            out[to + channel + 2] = s2 * (1f / count);
            out[to + channel + 3] = s3 * (1f / count);
        }
    }

    /** Writes the maximum of {@code count} rows of maps. The rows are copied so that the loop has a single index. */
    void largest(float[] maps, int start, int count, int stride, float[] out, int to) {
        float[] largest = Arrays.copyOfRange(maps, start, start + stride);
        float[] row = Scratch.LINES.atLeast(stride);
        for (int i = 1; i < count; i++) {
            System.arraycopy(maps, start + i * stride, row, 0, stride);
            for (int channel = 0; channel < stride; channel++) {
                largest[channel] = Math.max(largest[channel], row[channel]);
            }
        }
        System.arraycopy(largest, 0, out, to, stride);
    }

    /** Raises a stretch of {@code out} to the values of x. */
    void keepLarger(float[] x, float[] out, int at) {
        float[] larger = Scratch.LINES.atLeast(x.length);
        System.arraycopy(out, at, larger, 0, x.length);
        for (int i = 0; i < x.length; i++) {
            larger[i] = Math.max(larger[i], x[i]);
        }
        System.arraycopy(larger, 0, out, at, x.length);
    }

    /** Gives a region's gradient to this position, in each channel where it is the first to hold the maximum. */
    void claim(float[] maps, float[] maxima, float[] unclaimed, int region, float[] out, int at, int stride) {
        for (int i = 0; i < stride; i++) {
            if (maps[at + i] == maxima[region + i]) {
                out[at + i] += unclaimed[region + i];
                unclaimed[region + i] = 0;
            }
        }
    }

    /** Adds {@code run} neighbouring values of each patch, from {@code at} on, to their places in the images. */
    void addToPatches(HeapMatrix patches, int at, int run, float[] images, int[] starts, int step) {
        float[] values = patches.data();
        for (int i = 0; i < run; i++) {
            for (int patch = 0; patch < starts.length; patch++) {
                images[starts[patch] + step + i] += values[at + i + patch * patches.stride()];
            }
        }
    }

    /** Mixes six lines of an image into one line for each of the six points. */
    void mixLines(float[] lines, int lineStride, float[] out, int at, int pointStride) {
        for (int i = 0; i < lineStride; i++) {
            float d1 = lines[i + lineStride];
            float d2 = lines[i + 2 * lineStride];
            float d3 = lines[i + 3 * lineStride];
            float d4 = lines[i + 4 * lineStride];
            out[at + i] = 4 * (lines[i] - d2) + (d4 - d2);
            out[at + i + pointStride] = (d4 - 4 * d2) + (d3 - 4 * d1);
            out[at + i + 2 * pointStride] = (d4 - 4 * d2) - (d3 - 4 * d1);
            out[at + i + 3 * pointStride] = (d4 - d2) + 2 * (d3 - d1);
            out[at + i + 4 * pointStride] = (d4 - d2) - 2 * (d3 - d1);
            out[at + i + 5 * pointStride] = (lines[i + 5 * lineStride] - d3) - 4 * (d3 - d1);
        }
    }

    /** Mixes the six points' sums into strips of four lines of the maps. The last strip may have fewer. */
    void mixSums(float[] sums, int pointStride, float[] out, int outAt, int lines, int lineSize) {
        for (int line = 0; line < lines; line += 4) {
            int from = line / 4 * lineSize;
            int at = outAt + line * lineSize;
            // The lines that a short strip lacks are written first, to the place of its first line.
            int second = line + 1 < lines ? lineSize : 0;
            int third = line + 2 < lines ? 2 * lineSize : 0;
            int fourth = line + 3 < lines ? 3 * lineSize : 0;
            for (int i = 0; i < lineSize; i++) {
                float m1 = sums[from + i + pointStride];
                float m2 = sums[from + i + 2 * pointStride];
                float m3 = sums[from + i + 3 * pointStride];
                float m4 = sums[from + i + 4 * pointStride];
                out[at + i + fourth] = (m1 - m2) + 8 * (m3 - m4) + sums[from + i + 5 * pointStride];
                out[at + i + third] = (m1 + m2) + 4 * (m3 + m4);
                out[at + i + second] = (m1 - m2) + 2 * (m3 - m4);
                out[at + i] = sums[from + i] + (m1 + m2) + (m3 + m4);
            }
        }
    }
}
