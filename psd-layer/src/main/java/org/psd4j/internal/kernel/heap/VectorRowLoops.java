package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

import java.util.function.IntToDoubleFunction;
import jdk.incubator.vector.FloatVector;

/** The row loops, a vector at a time. */
final class VectorRowLoops extends RowLoops {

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
