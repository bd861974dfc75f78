package org.psd4j.solver.internal;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** What a dictionary B does to codes. Samples have a row each; their codes have {@link #codeRows} rows each. */
public interface LinearMap {
    /** B's columns, one a row. */
    Matrix atoms();

    int codeRows();

    /** The part of the samples that each row of codes describes. */
    Rows inputs(Matrix samples);

    /** Bz. */
    Matrix reconstruct(Codes codes);

    /** Bᵀy. */
    default Matrix correlate(Matrix samples) {
        return inputs(samples).timesTransposed(atoms());
    }

    /** Prepares BᵀB, which only iterative solvers need. */
    Hessian hessian();
}
