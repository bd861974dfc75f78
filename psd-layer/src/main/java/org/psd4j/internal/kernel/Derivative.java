package org.psd4j.internal.kernel;

/** The gradient for a matrix. A large one is not written out until it has to be. */
public interface Derivative {
    Matrix dense();

    /** Returns a gradient that outlives the {@link Memory#scoped scope} that made this one. */
    Derivative detached();

    /** Returns the sum of the two. */
    default Derivative and(Derivative other) {
        return dense().plus(other.dense());
    }
}
