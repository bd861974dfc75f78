package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Variable;

/** The loops that do several things to each value: the predictor's nonlinearity, a descent's step, and Adam's. */
class StepLoops {
    // tanh t is taken as t·P(t²)/Q(t²): a minimax fit on [0, 9], with a relative error of 2.2e-8 before rounding.
    static final float P2 = 0.13383944f;
    static final float P4 = 3.498953e-3f;
    static final float P6 = 2.066055e-5f;
    static final float P8 = 1.3418823e-8f;
    static final float Q2 = 0.46717265f;
    static final float Q4 = 2.5890043e-2f;
    static final float Q6 = 3.290968e-4f;
    static final float Q8 = 7.804323e-7f;

    /** Beyond this, tanh rounds to ±1. */
    static final float TANH_LIMIT = 9;

    private static final int BLOCK_VALUES = 1024;

    /** Transforms whole rows. They go through buffers, in short passes with one index that the compiler vectorises. */
    void activate(Nonlinearity f, float[] x, float[] out, int start, int end) {
        int width = f.d().length;
        int block = width * Math.max(1, BLOCK_VALUES / width);
        float[][] buffers = Scratch.lines(6, block);
        float[] s = buffers[0];
        float[] t = buffers[1];
        float[] q = buffers[2];
        float[] d = tiled(f.d(), buffers[3], block);
        float[] a = tiled(f.a(), buffers[4], block);
        float[] c = tiled(f.c(), buffers[5], block);
        for (int at = start; at < end; at += block) {
            int length = Math.min(block, end - at);
            System.arraycopy(x, at, s, 0, length);
            Loops.FLAT.plus(s, 1, d, s, 0, length);
            tanh(s, t, q, length);
            for (int i = 0; i < length; i++) {
                s[i] = a[i] * s[i] + c[i] * t[i];
            }
            if (f.absolute()) {
                for (int i = 0; i < length; i++) {
                    s[i] = Math.abs(s[i]);
                }
            }
            System.arraycopy(s, 0, out, at, length);
        }
    }

    /** Takes one row's step, and leaves partial sums of its {@link Descent.Movement} in three vectors of lanes. */
    void advance(HeapDescent descent, float[] curvature, int start, float momentum, float[] lanes) {
        Descent.Step step = descent.step();
        float[] v = descent.point().data();
        float[] z = descent.codes().data();
        float[] pull = descent.target().data();
        float size = (float) step.size();
        float kept = (float) (1 - step.size() * step.alpha());
        float low = descent.lowerThreshold();
        float high = descent.threshold();
        float moved = 0;
        float length = 0;
        float alignment = 0;
        for (int at = start, end = start + descent.codes().stride(); at < end; at++) {
            float next = shrunk((pull[at] - curvature[at]) * size + v[at] * kept, low, high);
            float move = next - v[at];
            float change = next - z[at];
            z[at] = next;
            v[at] = next + momentum * change;
            moved += move * move;
            length += next * next;
            alignment += move * change;
        }
        lanes[0] = moved;
        lanes[LANES] = length;
        lanes[2 * LANES] = alignment;
    }

    /**
     * Takes Adam's step on the row at {@code at}, and leaves partial sums of its new squared length in {@code lanes}.
     */
    void adam(
            float[] gradient,
            int from,
            HeapMatrix value,
            float[] m,
            float[] v,
            int at,
            Variable.AdamStep step,
            float[] lanes) {
        float[] weights = value.data();
        int length = value.stride();
        float factor = (float) step.gradientFactor();
        float rate = (float) step.rate();
        float beta1 = (float) step.beta1();
        float beta2 = (float) step.beta2();
        float epsilon = epsilonOf(step);
        for (int i = 0; i < length; i++) {
            float g = factor * gradient[from + i];
            m[at + i] = beta1 * m[at + i] + (1 - beta1) * g;
            v[at + i] = beta2 * v[at + i] + (1 - beta2) * g * g;
        }
        for (int i = at; i < at + length; i++) {
            weights[i] -= rate * m[i] / ((float) Math.sqrt(v[i]) + epsilon);
        }
        Loops.ROWS.dot(weights, at, weights, at, length, lanes);
    }

    /** Never zero, or the padding would become 0/0. */
    static float epsilonOf(Variable.AdamStep step) {
        return Math.max(Float.MIN_NORMAL, (float) step.epsilon());
    }

    /** What lies beyond the two bounds, without a branch. */
    static float shrunk(float value, float low, float high) {
        float above = value - high;
        float below = value - low;
        return 0.5f * ((above + Math.abs(above)) + (below - Math.abs(below)));
    }

    private static void tanh(float[] s, float[] t, float[] q, int length) {
        for (int i = 0; i < length; i++) {
            t[i] = Math.max(-TANH_LIMIT, Math.min(TANH_LIMIT, s[i]));
        }
        for (int i = 0; i < length; i++) {
            float square = t[i] * t[i];
            q[i] = (((Q8 * square + Q6) * square + Q4) * square + Q2) * square + 1;
        }
        for (int i = 0; i < length; i++) {
            float square = t[i] * t[i];
            t[i] = t[i] * ((((P8 * square + P6) * square + P4) * square + P2) * square + 1) / q[i];
        }
    }

    private static float[] tiled(float[] row, float[] buffer, int length) {
        for (int at = 0; at < length; at += row.length) {
            System.arraycopy(row, 0, buffer, at, row.length);
        }
        return buffer;
    }
}
