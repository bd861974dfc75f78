package org.psd4j.internal.kernel;

/**
 * The proximal step of one descent. Where there is no closed form, each call improves on the one before, so the step is
 * exact once the rows have settled.
 */
public interface Proximal {

    /** Takes the step. The result for a {@code finished} row is not used. */
    Matrix apply(Matrix rows, boolean[] finished);

    /** Returns the descent's codes with exact zeros wherever its steps only came near them. */
    default Matrix tidied(Matrix codes) {
        return codes;
    }
}
