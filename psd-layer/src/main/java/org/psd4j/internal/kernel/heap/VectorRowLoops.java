package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.INTS;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** The row loops, a vector at a time. */
final class VectorRowLoops extends RowLoops {
    private static final int[] BITS =
            IntStream.range(0, 2 * LANES).map(lane -> 1 << lane).toArray();

    @Override
    void addRow(float[] x, float[] row, IntToDoubleFunction weights, float[] out) {
        for (int r = 0, start = 0; start < x.length; r++, start += row.length) {
            float weight = (float) weights.applyAsDouble(r);
            for (int i = 0; i < row.length; i += LANES) {
                fromArray(SPECIES, row, i)
                        .fma(broadcast(SPECIES, weight), fromArray(SPECIES, x, start + i))
                        .intoArray(out, start + i);
            }
        }
    }

    @Override
    void multiplyByRow(float[] x, float[] row, float[] out) {
        for (int start = 0; start < x.length; start += row.length) {
            for (int i = 0; i < row.length; i += LANES) {
                fromArray(SPECIES, x, start + i).mul(fromArray(SPECIES, row, i)).intoArray(out, start + i);
            }
        }
    }

    @Override
    void shrink(float[] x, float[] thresholds, float floor, float[] out) {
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

    @Override
    void respond(float[] x, int at, float[] bias, float[] gain, boolean absolute, float[] out) {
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

    @Override
    int nextAbove(float[] x, int from, int to, float floor) {
        for (int i = from; i < to; i += LANES) {
            if (broadcast(SPECIES, floor).lt(fromArray(SPECIES, x, i)).anyTrue()) {
                return i;
            }
        }
        return to;
    }

    @Override
    void rank(float[] x, int count, float[] ranks) {
        FloatVector zero = broadcast(SPECIES, 0);
        FloatVector one = broadcast(SPECIES, 1);
        for (int i = 0; i < count; i += 2 * LANES) {
            FloatVector low = fromArray(SPECIES, x, i);
            FloatVector high = fromArray(SPECIES, x, i + LANES);
            FloatVector aboveLow = zero;
            FloatVector aboveHigh = zero;
            for (int other = 0; other < count; other++) {
                FloatVector value = broadcast(SPECIES, x[other]);
                aboveLow = aboveLow.add(zero.blend(one, low.lt(value)));
                aboveHigh = aboveHigh.add(zero.blend(one, high.lt(value)));
            }
            aboveLow.intoArray(ranks, i);
            aboveHigh.intoArray(ranks, i + LANES);
        }
    }

    @Override
    long nonZeros(float[] x, int at, int length) {
        // Java 17 has no fast way from a mask to its bits.
        long bits = 0;
        for (int i = 0; i < length; i += 2 * LANES) {
            IntVector low = fromArray(SPECIES, x, at + i).reinterpretAsInts();
            IntVector high = fromArray(SPECIES, x, at + i + LANES).reinterpretAsInts();
            int found = low.and(Integer.MAX_VALUE)
                    .min(1)
                    .mul(IntVector.fromArray(INTS, BITS, 0))
                    .or(high.and(Integer.MAX_VALUE).min(1).mul(IntVector.fromArray(INTS, BITS, LANES)))
                    .reduceLanes(VectorOperators.OR);
            bits |= Integer.toUnsignedLong(found) << i;
        }
        return bits;
    }

    @Override
    void combine(float[] x, int[] offsets, float[] weights, int from, int to, float[] out, int at, int length) {
        int i = 0;
        for (; i + 8 * LANES <= length; i += 8 * LANES) {
            combineEight(x, i, offsets, weights, from, to, out, at + i);
        }
        for (; i < length; i += 2 * LANES) {
            combineTwo(x, i, offsets, weights, from, to, out, at + i);
        }
    }

    /** Eight sums keep the multipliers busy, since each must wait for its own last step. */
    private static void combineEight(
            float[] x, int column, int[] offsets, float[] weights, int from, int to, float[] out, int at) {
        FloatVector s0 = broadcast(SPECIES, 0);
        FloatVector s1 = s0;
        FloatVector s2 = s0;
        FloatVector s3 = s0;
        FloatVector s4 = s0;
        FloatVector s5 = s0;
        FloatVector s6 = s0;
        FloatVector s7 = s0;
        for (int row = from; row < to; row++) {
            int start = offsets[row] + column;
            FloatVector weight = broadcast(SPECIES, weights[row]);
            s0 = weight.fma(fromArray(SPECIES, x, start), s0);
            s1 = weight.fma(fromArray(SPECIES, x, start + LANES), s1);
            s2 = weight.fma(fromArray(SPECIES, x, start + 2 * LANES), s2);
            s3 = weight.fma(fromArray(SPECIES, x, start + 3 * LANES), s3);
            s4 = weight.fma(fromArray(SPECIES, x, start + 4 * LANES), s4);
            s5 = weight.fma(fromArray(SPECIES, x, start + 5 * LANES), s5);
            s6 = weight.fma(fromArray(SPECIES, x, start + 6 * LANES), s6);
            s7 = weight.fma(fromArray(SPECIES, x, start + 7 * LANES), s7);
        }
        s0.intoArray(out, at);
        s1.intoArray(out, at + LANES);
        s2.intoArray(out, at + 2 * LANES);
        s3.intoArray(out, at + 3 * LANES);
        s4.intoArray(out, at + 4 * LANES);
        s5.intoArray(out, at + 5 * LANES);
        s6.intoArray(out, at + 6 * LANES);
        s7.intoArray(out, at + 7 * LANES);
    }

    private static void combineTwo(
            float[] x, int column, int[] offsets, float[] weights, int from, int to, float[] out, int at) {
        FloatVector low = broadcast(SPECIES, 0);
        FloatVector high = low;
        for (int row = from; row < to; row++) {
            FloatVector weight = broadcast(SPECIES, weights[row]);
            low = weight.fma(fromArray(SPECIES, x, offsets[row] + column), low);
            high = weight.fma(fromArray(SPECIES, x, offsets[row] + column + LANES), high);
        }
        low.intoArray(out, at);
        high.intoArray(out, at + LANES);
    }

    @Override
    void scaleRows(float[] x, int stride, double[] factors, float[] out, int fromRow, int toRow) {
        for (int row = fromRow; row < toRow; row++) {
            float factor = (float) factors[row];
            for (int i = row * stride, end = i + stride; i < end; i += LANES) {
                fromArray(SPECIES, x, i).mul(factor).intoArray(out, i);
            }
        }
    }

    @Override
    void dot(float[] x, int xAt, float[] y, int yAt, int length, float[] lanes) {
        FloatVector even = broadcast(SPECIES, 0);
        FloatVector odd = broadcast(SPECIES, 0);
        for (int i = 0; i < length; i += 2 * LANES) {
            even = fromArray(SPECIES, x, xAt + i).fma(fromArray(SPECIES, y, yAt + i), even);
            odd = fromArray(SPECIES, x, xAt + i + LANES).fma(fromArray(SPECIES, y, yAt + i + LANES), odd);
        }
        even.add(odd).intoArray(lanes, 0);
    }

    @Override
    void sumRows(float[] x, float[] out) {
        for (int start = 0; start < x.length; start += out.length) {
            for (int i = 0; i < out.length; i += LANES) {
                fromArray(SPECIES, out, i).add(fromArray(SPECIES, x, start + i)).intoArray(out, i);
            }
        }
    }
}
