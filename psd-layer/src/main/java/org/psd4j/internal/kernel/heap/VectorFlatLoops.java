package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

import jdk.incubator.vector.FloatVector;
import org.psd4j.internal.kernel.Elementwise;

/** Each loop has a method of its own, since vectors that pass through a shared lambda are boxed. */
final class VectorFlatLoops extends FlatLoops {

    @Override
    void plus(float[] x, float factor, float[] y, float[] out, int from, int to) {
        for (int i = from; i < to; i += LANES) {
            fromArray(SPECIES, y, i)
                    .fma(broadcast(SPECIES, factor), fromArray(SPECIES, x, i))
                    .intoArray(out, i);
        }
    }

    @Override
    void accumulate(float[] x, int from, float factor, float[] out, int at, int length) {
        for (int i = 0; i < length; i += LANES) {
            fromArray(SPECIES, x, from + i)
                    .fma(broadcast(SPECIES, factor), fromArray(SPECIES, out, at + i))
                    .intoArray(out, at + i);
        }
    }

    @Override
    void scale(float[] x, float factor, float[] out, int from, int to) {
        for (int i = from; i < to; i += LANES) {
            fromArray(SPECIES, x, i).mul(factor).intoArray(out, i);
        }
    }

    @Override
    void multiply(float[] x, float[] y, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            fromArray(SPECIES, x, i).mul(fromArray(SPECIES, y, i)).intoArray(out, i);
        }
    }

    @Override
    void abs(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            fromArray(SPECIES, x, i).abs().intoArray(out, i);
        }
    }

    @Override
    void sign(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            value.blend(broadcast(SPECIES, 1), broadcast(SPECIES, 0).lt(value))
                    .blend(broadcast(SPECIES, -1), value.lt(broadcast(SPECIES, 0)))
                    .intoArray(out, i);
        }
    }

    @Override
    void positivePart(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            value.blend(broadcast(SPECIES, 0), value.lt(broadcast(SPECIES, 0))).intoArray(out, i);
        }
    }

    @Override
    void signedRoot(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            FloatVector root = value.abs().sqrt();
            root.blend(root.neg(), value.lt(broadcast(SPECIES, 0))).intoArray(out, i);
        }
    }

    @Override
    void signedRootSlope(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector magnitude = fromArray(SPECIES, x, i).abs();
            FloatVector slope = broadcast(SPECIES, 0.5f)
                    .div(magnitude.max((float) Elementwise.ROOT_SLOPE_FLOOR).sqrt());
            slope.blend(broadcast(SPECIES, 0), magnitude.eq(broadcast(SPECIES, 0)))
                    .intoArray(out, i);
        }
    }
}
