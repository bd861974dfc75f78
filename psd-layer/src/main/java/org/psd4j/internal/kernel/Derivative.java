package org.psd4j.internal.kernel;

/**
 * The gradient of the loss with respect to one matrix. A large one is kept as factors until its values are needed.
 */
public interface Derivative {
    Matrix dense();

    /** Returns a gradient that outlives the {@link Memory#scoped scope} that made this one. */
    Derivative detached();

    /** Returns the sum of the two. */
    default Derivative and(Derivative other) {
        return dense().plus(other.dense());
    }
}
