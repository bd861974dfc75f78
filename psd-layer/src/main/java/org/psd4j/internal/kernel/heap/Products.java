package org.psd4j.internal.kernel.heap;

import java.util.Arrays;
import org.psd4j.internal.kernel.Jvm;

/**
 * Matrix products in plain Java. The compiler vectorises only loops over whole arrays with one index, so lines of one
 * side are copied into arrays of their own, and four at a time are scaled and added to a line of sums. The lines run
 * along whichever side of the result is longer; each sum has the same order either way.
 */
class Products {
    private static final int LINE = 512;
    private static final int DEPTH = 8;
    private static final boolean FUSED = Jvm.hasFma();

    /** How many rows of the left side are best multiplied at once. */
    int blockRows() {
        return 504;
    }

    /** The width of the panels of a right side with this stride. */
    int panelWidth(int stride) {
        return stride;
    }

    /**
     * Multiplies {@code count} rows of the left side, which start at {@code starts}, and writes each result at {@code
     * outAt + outStarts[row]}. Both tables repeat their last entry to fill a partial tile. It writes at least the
     * columns {@code from} up to {@code to}, of which the first starts a panel of the widest kind.
     */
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
        int[] steps = left.across().offsets(0, left.columns());
        int stride = right.stride();
        if (to - from >= count) {
            for (int first = from; first < to; first += LINE) {
                int length = Math.min(LINE, to - first);
                float[][] lines = zeros(count, length);
                for (int k = 0; k < steps.length; k += DEPTH) {
                    int depth = Math.min(DEPTH, steps.length - k);
                    for (int i = 0; i < depth; i++) {
                        System.arraycopy(right.data(), (k + i) * stride + first, lines[i], 0, length);
                    }
                    for (int row = 0; row < count; row++) {
                        addLines(lines, depth, left.data(), starts[row], steps, k, lines[DEPTH + row], length);
                    }
                }
                for (int row = 0; row < count; row++) {
                    System.arraycopy(lines[DEPTH + row], 0, out, outAt + outStarts[row] + first, length);
                }
            }
            return;
        }
        int[] downRight = Strides.straight(stride).offsets(0, steps.length);
        float[][] lines = zeros(to - from, count);
        for (int k = 0; k < steps.length; k += DEPTH) {
            int depth = Math.min(DEPTH, steps.length - k);
            for (int i = 0; i < depth; i++) {
                gather(left.data(), starts, steps[k + i], lines[i], count);
            }
            for (int column = from; column < to; column++) {
                addLines(lines, depth, right.data(), column, downRight, k, lines[DEPTH + column - from], count);
            }
        }
        for (int column = from; column < to; column += 4) {
            scatter(lines, DEPTH + column - from, out, outAt + column, outStarts, count);
        }
    }

    /** This thread's lines: {@link #DEPTH} of them for copies, and then these sums. */
    private static float[][] zeros(int sums, int length) {
        float[][] lines = Scratch.lines(DEPTH + sums, length);
        for (int line = DEPTH; line < DEPTH + sums; line++) {
            Arrays.fill(lines[line], 0, length, 0);
        }
        return lines;
    }

    /** Adds the first {@code depth} lines to the sums, line i times {@code factors[at + steps[k + i]]}. */
    private static void addLines(
            float[][] lines, int depth, float[] factors, int at, int[] steps, int k, float[] sums, int length) {
        int i = 0;
        for (; i + 4 <= depth; i += 4) {
            addFour(
                    lines,
                    i,
                    factors[at + steps[k + i]],
                    factors[at + steps[k + i + 1]],
                    factors[at + steps[k + i + 2]],
                    factors[at + steps[k + i + 3]],
                    sums,
                    length);
        }
        for (; i < depth; i++) {
            addOne(lines[i], factors[at + steps[k + i]], sums, length);
        }
    }

    private static void addOne(float[] line, float factor, float[] sums, int length) {
        for (int i = 0; i < length; i++) {
            sums[i] = add(sums[i], factor, line[i]);
        }
    }

    /** A sum of fused steps has the same bits here, in the vector tiles and in the native library. */
    private static float add(float sum, float a, float b) {
        return FUSED ? Math.fma(a, b, sum) : sum + a * b;
    }

    private static void addFour(
            float[][] lines, int first, float a, float b, float c, float d, float[] sums, int length) {
        float[] w = lines[first];
        float[] x = lines[first + 1];
        float[] y = lines[first + 2];
        float[] z = lines[first + 3];
        for (int i = 0; i < length; i++) {
            sums[i] = add(add(add(add(sums[i], a, w[i]), b, x[i]), c, y[i]), d, z[i]);
        }
    }

    private static void gather(float[] data, int[] starts, int step, float[] line, int count) {
        for (int row = 0; row < count; row++) {
            line[row] = data[starts[row] + step];
        }
    }

    /** Writes four lines as neighbouring columns. */
    private static void scatter(float[][] lines, int first, float[] out, int at, int[] starts, int count) {
        float[] w = lines[first];
        float[] x = lines[first + 1];
        float[] y = lines[first + 2];
        float[] z = lines[first + 3];
        for (int row = 0; row < count; row++) {
            int to = at + starts[row];
            out[to] = w[row];
            out[to + 1] = x[row];
            out[to + 2] = y[row];
            out[to + 3] = z[row];
        }
    }
}
