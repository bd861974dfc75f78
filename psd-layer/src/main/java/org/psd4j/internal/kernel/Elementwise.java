package org.psd4j.internal.kernel;

/** Functions of one value. Each maps zero to zero, which keeps the vector path's row padding clean. */
public enum Elementwise {
    ABS,
    SIGN,
    /** max(x, 0). */
    POSITIVE_PART,
    TANH,
    /** sign(x)·√|x|. */
    SIGNED_ROOT,
    /** The slope of the signed root, taken as zero at zero and capped near it, where it has no bound. */
    SIGNED_ROOT_SLOPE;

    /** Below this magnitude the root's slope stops growing. */
    public static final double ROOT_SLOPE_FLOOR = 1e-8;
}
