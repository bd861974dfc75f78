package org.psd4j.internal.kernel;

/** The gradient for a matrix. One that comes from sparse codes is not written out until it has to be. */
public interface Derivative {
    Matrix dense();

    /** Returns the sum of the two. */
    default Derivative and(Derivative other) {
        return dense().plus(other.dense());
    }
}
