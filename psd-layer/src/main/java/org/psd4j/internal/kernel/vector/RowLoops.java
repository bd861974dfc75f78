package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import java.util.function.IntToDoubleFunction;
import jdk.incubator.vector.FloatVector;

/** Loops that treat an array as rows of a given stride, from {@code x} into {@code out}. */
final class RowLoops {
    private RowLoops() {}

    /** Adds {@code row} to each row of x, as many times as that row's weight says. */
    static void addRow(float[] x, float[] row, IntToDoubleFunction weights, float[] out) {
        for (int r = 0, start = 0; start < x.length; r++, start += row.length) {
            float weight = (float) weights.applyAsDouble(r);
            for (int i = 0; i < row.length; i += LANES) {
                fromArray(SPECIES, row, i)
                        .fma(broadcast(SPECIES, weight), fromArray(SPECIES, x, start + i))
                        .intoArray(out, start + i);
            }
        }
    }

    static void multiplyByRow(float[] x, float[] row, float[] out) {
        for (int start = 0; start < x.length; start += row.length) {
            for (int i = 0; i < row.length; i += LANES) {
                fromArray(SPECIES, x, start + i).mul(fromArray(SPECIES, row, i)).intoArray(out, start + i);
            }
        }
    }

    /** Takes from each value its own part between {@code floor} − threshold and the threshold. */
    static void shrink(float[] x, float[] thresholds, float floor, float[] out) {
        for (int start = 0; start < x.length; start += thresholds.length) {
            for (int i = 0; i < thresholds.length; i += LANES) {
                FloatVector value = fromArray(SPECIES, x, start + i);
                FloatVector high = fromArray(SPECIES, thresholds, i);
                FloatVector low = broadcast(SPECIES, floor).sub(high);
                value.sub(value.blend(high, high.lt(value)).blend(low, value.lt(low)))
                        .intoArray(out, start + i);
            }
        }
    }

    /** Writes gain ⊙ (x + bias) for one row of x, or its magnitude. */
    static void respond(float[] x, int at, float[] bias, float[] gain, boolean absolute, float[] out) {
        int keptBits = absolute ? Integer.MAX_VALUE : -1;
        for (int i = 0; i < bias.length; i += LANES) {
            fromArray(SPECIES, x, at + i)
                    .add(fromArray(SPECIES, bias, i))
                    .mul(fromArray(SPECIES, gain, i))
                    .reinterpretAsInts()
                    .and(keptBits)
                    .reinterpretAsFloats()
                    .intoArray(out, i);
        }
    }

    /** Returns the start of the first whole vector from {@code from} on with a value above the floor, or else {@code to}. */
    static int nextAbove(float[] x, int from, int to, float floor) {
        for (int i = from; i < to; i += LANES) {
            if (broadcast(SPECIES, floor).lt(fromArray(SPECIES, x, i)).anyTrue()) {
                return i;
            }
        }
        return to;
    }

    static void scaleRows(float[] x, int stride, double[] factors, float[] out, int fromRow, int toRow) {
        for (int row = fromRow; row < toRow; row++) {
            float factor = (float) factors[row];
            for (int i = row * stride, end = i + stride; i < end; i += LANES) {
                fromArray(SPECIES, x, i).mul(factor).intoArray(out, i);
            }
        }
    }

    /** Dots each row of x with a row of y; a {@code yStride} of zero takes y's first row each time. */
    static void dots(float[] x, int stride, float[] y, int yStride, double[] out, int fromRow, int toRow) {
        float[] lanes = new float[LANES];
        for (int row = fromRow; row < toRow; row++) {
            dot(x, row * stride, y, row * yStride, stride, lanes);
            out[row] = Simd.sumLanes(lanes, 0);
        }
    }

    static void dot(float[] x, int xAt, float[] y, int yAt, int length, float[] lanes) {
        FloatVector even = broadcast(SPECIES, 0);
        FloatVector odd = broadcast(SPECIES, 0);
        for (int i = 0; i < length; i += 2 * LANES) {
            even = fromArray(SPECIES, x, xAt + i).fma(fromArray(SPECIES, y, yAt + i), even);
            odd = fromArray(SPECIES, x, xAt + i + LANES).fma(fromArray(SPECIES, y, yAt + i + LANES), odd);
        }
        even.add(odd).intoArray(lanes, 0);
    }

    static void sumRows(float[] x, float[] out) {
        for (int start = 0; start < x.length; start += out.length) {
            for (int i = 0; i < out.length; i += LANES) {
                fromArray(SPECIES, out, i).add(fromArray(SPECIES, x, start + i)).intoArray(out, i);
            }
        }
    }

    /** Writes rows of the result of {@code transposed(blocks)}, in strips that read from only a few cache lines. */
    static void transpose(HeapMatrix from, HeapMatrix to, int fromRow, int toRow) {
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
