package org.psd4j.solver.internal;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;

/**
 * A dictionary B as a map from codes to samples. Its atoms are placed at every position of a window and summed, and a
 * plain matrix is the case of one position. A sample is one row, and its code has {@link #codeRows} rows. Many threads
 * may share a map.
 */
public final class LinearMap {
    private final Matrix atoms;
    private final Window window;
    private @Nullable Hessian hessian;

    public LinearMap(Matrix atoms) {
        this(atoms, Window.whole(atoms.columns()));
    }

    public LinearMap(Matrix atoms, Window window) {
        this.atoms = atoms;
        this.window = window;
    }

    /** B's columns, one a row. */
    public Matrix atoms() {
        return atoms;
    }

    public int codeRows() {
        return window.output().cells();
    }

    /** The part of the samples that each row of codes describes. */
    public Rows inputs(Matrix samples) {
        return samples.patches(window);
    }

    /** Bz. */
    public Matrix reconstruct(Codes codes) {
        return codes.times(atoms).overlapAdd(window);
    }

    /** Bᵀy. */
    public Matrix correlate(Matrix samples) {
        return inputs(samples).timesTransposed(atoms);
    }

    /** BᵀB written out, or null where two products with B are cheaper than one with it. */
    @Nullable
    Matrix gram() {
        return window.isWhole() && atoms.rows() < 2 * atoms.columns() ? atoms.gram() : null;
    }

    /** Unless one was given, the Hessian is made on first use, and outlives the scope that first needed it. */
    public synchronized Hessian hessian() {
        if (hessian == null) {
            hessian = atoms.kernels().memory().unscoped(() -> Hessian.of(this, new double[0]));
        }
        return hessian;
    }

    /** Returns the same map with a Hessian that the caller has made. */
    public LinearMap with(Hessian made) {
        LinearMap prepared = new LinearMap(atoms, window);
        prepared.hessian = made;
        return prepared;
    }
}
