package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import jdk.incubator.vector.FloatVector;
import org.psd4j.internal.kernel.Elementwise;

/**
 * Loops over flat arrays, from {@code x} into {@code out}. Each has a method of its own: vectors that pass through a
 * shared lambda are boxed.
 */
final class FlatLoops {
    private FlatLoops() {}

    static void plus(float[] x, float factor, float[] y, float[] out, int from, int to) {
        for (int i = from; i < to; i += LANES) {
            fromArray(SPECIES, y, i)
                    .fma(broadcast(SPECIES, factor), fromArray(SPECIES, x, i))
                    .intoArray(out, i);
        }
    }

    /** Adds factor · x to a stretch of {@code out}. */
    static void accumulate(float[] x, int from, float factor, float[] out, int at, int length) {
        for (int i = 0; i < length; i += LANES) {
            fromArray(SPECIES, x, from + i)
                    .fma(broadcast(SPECIES, factor), fromArray(SPECIES, out, at + i))
                    .intoArray(out, at + i);
        }
    }

    static void scale(float[] x, float factor, float[] out, int from, int to) {
        for (int i = from; i < to; i += LANES) {
            fromArray(SPECIES, x, i).mul(factor).intoArray(out, i);
        }
    }

    static void multiply(float[] x, float[] y, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            fromArray(SPECIES, x, i).mul(fromArray(SPECIES, y, i)).intoArray(out, i);
        }
    }

    static void map(Elementwise function, float[] x, float[] out) {
        switch (function) {
            case ABS -> abs(x, out);
            case SIGN -> sign(x, out);
            case POSITIVE_PART -> positivePart(x, out);
            case TANH -> Nonlinearity.TANH.apply(x, out, 0, out.length);
            case SIGNED_ROOT -> signedRoot(x, out);
            case SIGNED_ROOT_SLOPE -> signedRootSlope(x, out);
        }
    }

    private static void abs(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            fromArray(SPECIES, x, i).abs().intoArray(out, i);
        }
    }

    private static void sign(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            value.blend(broadcast(SPECIES, 1), broadcast(SPECIES, 0).lt(value))
                    .blend(broadcast(SPECIES, -1), value.lt(broadcast(SPECIES, 0)))
                    .intoArray(out, i);
        }
    }

    private static void positivePart(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            value.blend(broadcast(SPECIES, 0), value.lt(broadcast(SPECIES, 0))).intoArray(out, i);
        }
    }

    private static void signedRoot(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector value = fromArray(SPECIES, x, i);
            FloatVector root = value.abs().sqrt();
            root.blend(root.neg(), value.lt(broadcast(SPECIES, 0))).intoArray(out, i);
        }
    }

    private static void signedRootSlope(float[] x, float[] out) {
        for (int i = 0; i < out.length; i += LANES) {
            FloatVector magnitude = fromArray(SPECIES, x, i).abs();
            FloatVector slope = broadcast(SPECIES, 0.5f)
                    .div(magnitude.max((float) Elementwise.ROOT_SLOPE_FLOOR).sqrt());
            slope.blend(broadcast(SPECIES, 0), magnitude.eq(broadcast(SPECIES, 0)))
                    .intoArray(out, i);
        }
    }
}
