package org.psd4j.internal.kernel.heap;

import org.psd4j.internal.kernel.Elementwise;

/** Loops over flat arrays, from {@code x} into {@code out}. The compiler vectorises those with a single index. */
class FlatLoops {
    void plus(float[] x, float factor, float[] y, float[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = x[i] + factor * y[i];
        }
    }

    /** Adds factor · x to a stretch of {@code out}. */
    void accumulate(float[] x, int from, float factor, float[] out, int at, int length) {
        for (int i = 0; i < length; i++) {
            out[at + i] += factor * x[from + i];
        }
    }

    void scale(float[] x, float factor, float[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = factor * x[i];
        }
    }

    void multiply(float[] x, float[] y, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = x[i] * y[i];
        }
    }

    final void map(Elementwise function, float[] x, float[] out) {
        switch (function) {
            case ABS -> abs(x, out);
            case SIGN -> sign(x, out);
            case POSITIVE_PART -> positivePart(x, out);
            case TANH -> Nonlinearity.TANH.apply(x, out, 0, out.length);
            case SIGNED_ROOT -> signedRoot(x, out);
            case SIGNED_ROOT_SLOPE -> signedRootSlope(x, out);
        }
    }

    void abs(float[] x, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = Math.abs(x[i]);
        }
    }

    void sign(float[] x, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = Math.signum(x[i]);
        }
    }

    void positivePart(float[] x, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = Math.max(x[i], 0f);
        }
    }

    void signedRoot(float[] x, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = Math.copySign((float) Math.sqrt(Math.abs(x[i])), x[i]);
        }
    }

    void signedRootSlope(float[] x, float[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = x[i] == 0 ? 0 : 0.5f / (float) Math.sqrt(Math.max(Math.abs(x[i]), Elementwise.ROOT_SLOPE_FLOOR));
        }
    }
}
