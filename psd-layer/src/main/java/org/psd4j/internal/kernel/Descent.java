package org.psd4j.internal.kernel;

/**
 * The buffers of accelerated proximal gradient descent, the one place where matrices change in place. With v the
 * point and z the codes, a step is
 *
 * <pre>
 * z' = proximal(v − size·(curvature + α·v − target))
 * v' = z' + momentum·(z' − z)
 * </pre>
 */
public interface Descent {

    /** The constants of a step. */
    record Step(double size, double alpha) {
        /** The descent is on half of the loss, so the penalty counts half too. */
        public double penaltyWeight() {
            return size / 2;
        }
    }

    /**
     * What a step did to each row.
     *
     * @param moved ‖z' − v‖²
     * @param length ‖z'‖²
     * @param alignment (z' − v)·(z' − z), negative when the momentum carried the codes uphill
     */
    record Movement(double[] moved, double[] length, double[] alignment) {}

    /** Returns v, valid until the next step. */
    Matrix point();

    /** Returns z, valid until the next step. */
    Matrix codes();

    /** Returns v · gram, valid until the next step. Its {@code finished} rows may hold any finite values. */
    default Matrix pointTimes(Matrix gram, boolean[] finished) {
        return point().times(gram);
    }

    /** Takes a step, given BᵀBv. The codes of {@code finished} rows stay as they are. */
    Movement advance(Matrix curvature, double[] momentum, boolean[] finished);
}
