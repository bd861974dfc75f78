package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.function.IntToDoubleFunction;

/** Loops that treat an array as rows of a given stride, from {@code x} into {@code out}. */
class RowLoops {
    /** Adds {@code row} to each row of x, as many times as that row's weight says. */
    void addRow(float[] x, float[] row, IntToDoubleFunction weights, float[] out) {
        for (int r = 0, start = 0; start < x.length; r++, start += row.length) {
            float weight = (float) weights.applyAsDouble(r);
            for (int i = 0; i < row.length; i++) {
                out[start + i] = x[start + i] + weight * row[i];
            }
        }
    }

    void multiplyByRow(float[] x, float[] row, float[] out) {
        for (int start = 0; start < x.length; start += row.length) {
            for (int i = 0; i < row.length; i++) {
                out[start + i] = x[start + i] * row[i];
            }
        }
    }

    /** Takes from each value its own part between {@code floor} − threshold and the threshold. */
    void shrink(float[] x, float[] thresholds, float floor, float[] out) {
        for (int start = 0; start < x.length; start += thresholds.length) {
            for (int i = 0; i < thresholds.length; i++) {
                out[start + i] = StepLoops.shrunk(x[start + i], floor - thresholds[i], thresholds[i]);
            }
        }
    }

    /** Writes gain ⊙ (x + bias) for one row of x, or its magnitude. */
    void respond(float[] x, int at, float[] bias, float[] gain, boolean absolute, float[] out) {
        System.arraycopy(x, at, out, 0, bias.length);
        for (int i = 0; i < bias.length; i++) {
            out[i] = (out[i] + bias[i]) * gain[i];
        }
        for (int i = 0; absolute && i < bias.length; i++) {
            out[i] = Math.abs(out[i]);
        }
    }

    /**
     * Returns the start of the first whole vector from {@code from} on with a value above the floor, or else {@code
     * to}.
     */
    int nextAbove(float[] x, int from, int to, float floor) {
        for (int i = from; i < to; i++) {
            if (x[i] > floor) {
                return i - i % LANES;
            }
        }
        return to;
    }

    /** Writes, for each of the first {@code count} values, how many of them are larger. It may write whole vectors. */
    void rank(float[] x, int count, float[] ranks) {
        for (int i = 0; i < count; i++) {
            int larger = 0;
            for (int other = 0; other < count; other++) {
                larger += x[other] > x[i] ? 1 : 0;
            }
            ranks[i] = larger;
        }
    }

    /** Returns a bit for each of up to 64 values, set unless the value is zero. */
    long nonZeros(float[] x, int at, int length) {
        long bits = 0;
        for (int i = 0; i < length; i++) {
            bits |= (long) (-(Float.floatToRawIntBits(x[at + i]) & Integer.MAX_VALUE) >>> 31) << i;
        }
        return bits;
    }

    /** Writes a weighted sum of rows of x: those that start at {@code offsets[from]} up to {@code offsets[to]}. */
    void combine(float[] x, int[] offsets, float[] weights, int from, int to, float[] out, int at, int length) {
        for (int i = 0; i < length; i += 8) {
            float s0 = 0;
            float s1 = 0;
            float s2 = 0;
            float s3 = 0;
            float s4 = 0;
            float s5 = 0;
            float s6 = 0;
            float s7 = 0;
            for (int row = from; row < to; row++) {
                int start = offsets[row] + i;
                float weight = weights[row];
                s0 += weight * x[start];
                s1 += weight * x[start + 1];
                s2 += weight * x[start + 2];
                s3 += weight * x[start + 3];
                s4 += weight * x[start + 4];
                s5 += weight * x[start + 5];
                s6 += weight * x[start + 6];
                s7 += weight * x[start + 7];
            }
            out[at + i] = s0;
            out[at + i + 1] = s1;
            out[at + i + 2] = s2;
            out[at + i + 3] = s3;
            out[at + i + 4] = s4;
            out[at + i + 5] = s5;
            out[at + i + 6] = s6;
            out[at + i + 7] = s7;
        }
    }

    void scaleRows(float[] x, int stride, double[] factors, float[] out, int fromRow, int toRow) {
        for (int row = fromRow; row < toRow; row++) {
            Loops.FLAT.scale(x, (float) factors[row], out, row * stride, (row + 1) * stride);
        }
    }

    /** Dots each row of x with a row of y; a {@code yStride} of zero takes y's first row each time. */
    final void dots(float[] x, int stride, float[] y, int yStride, double[] out, int fromRow, int toRow) {
        float[] lanes = new float[LANES];
        for (int row = fromRow; row < toRow; row++) {
            dot(x, row * stride, y, row * yStride, stride, lanes);
            out[row] = Simd.sumLanes(lanes, 0);
        }
    }

    /** Leaves partial sums in {@code lanes}. */
    void dot(float[] x, int xAt, float[] y, int yAt, int length, float[] lanes) {
        float s0 = 0;
        float s1 = 0;
        float s2 = 0;
        float s3 = 0;
        for (int i = 0; i < length; i += 4) {
            s0 += x[xAt + i] * y[yAt + i];
            s1 += x[xAt + i + 1] * y[yAt + i + 1];
            s2 += x[xAt + i + 2] * y[yAt + i + 2];
            s3 += x[xAt + i + 3] * y[yAt + i + 3];
        }
        lanes[0] = s0;
        lanes[1] = s1;
        lanes[2] = s2;
        lanes[3] = s3;
    }

    void sumRows(float[] x, float[] out) {
        for (int start = 0; start < x.length; start += out.length) {
            Loops.FLAT.accumulate(x, start, 1, out, 0, out.length);
        }
    }

    /** Writes rows of the result of {@code transposed(blocks)}, in strips that read from only a few cache lines. */
    final void transpose(HeapMatrix from, HeapMatrix to, int fromRow, int toRow) {
        int strip = 16;
        float[] x = from.data();
        float[] out = to.data();
        int stride = from.stride();
        for (int first = fromRow, end; first < toRow; first = end) {
            int block = first / from.columns();
            end = Math.min(toRow, (block + 1) * from.columns());
            for (int start = 0; start < to.columns(); start += strip) {
                int count = Math.min(strip, to.columns() - start);
                int corner = (block * to.columns() + start) * stride - block * from.columns();
                for (int row = first; row < end; row++) {
                    int target = row * to.stride() + start;
                    for (int i = 0; i < count; i++) {
                        out[target + i] = x[corner + row + i * stride];
                    }
                }
            }
        }
    }
}
