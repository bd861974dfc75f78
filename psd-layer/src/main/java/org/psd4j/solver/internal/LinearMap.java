package org.psd4j.solver.internal;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Window;

/**
 * A dictionary B as a map from codes to samples. Its atoms are placed at every position of a window and summed, and a
 * plain matrix is the case of one position. A sample is one row, and its code has {@link #codeRows} rows. Many threads
 * may share a map.
 */
public final class LinearMap {
    /** Beyond these sizes, codes have too many values and the Gram matrix too many rows for feature-sign search. */
    private static final int MOST_SEARCHED_INPUTS = 256;

    private static final int MOST_SEARCHED_UNITS = 2048;

    private static final double PURSUIT_TOLERANCE = 1e-6;

    private final Matrix atoms;
    private final Window window;
    private @Nullable Hessian hessian;
    private @Nullable GramAlgorithm gramAlgorithm;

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

    /** With more atoms than inputs the problem is singular, and FISTA needs thousands of iterations. */
    public boolean suitsFeatureSign() {
        return window.isWhole()
                && atoms.rows() > atoms.columns()
                && atoms.columns() <= MOST_SEARCHED_INPUTS
                && atoms.rows() <= MOST_SEARCHED_UNITS;
    }

    /** Orthogonal matching pursuit, through the Gram matrix if the dictionary is small. */
    public SparseMatrix pursue(Matrix targets, int active, boolean nonNegative) {
        if (!suitsFeatureSign()) {
            return new SupportFit(atoms, nonNegative).pursue(targets, active);
        }
        Matrix codes = gramAlgorithm()
                .solve(
                        MatchingPursuit.of(atoms, active),
                        targets,
                        0,
                        nonNegative,
                        new Stopping(PURSUIT_TOLERANCE, active))
                .codes()
                .dense();
        Kernels kernels = atoms.kernels();
        Support support = kernels.sparse()
                .largest(
                        codes,
                        kernels.filled(1, atoms.rows(), 0),
                        kernels.filled(1, atoms.rows(), 1),
                        true,
                        Support.empty(codes.rows(), atoms.rows()),
                        active);
        return new SparseMatrix(support, kernels.sparse().pick(codes, support));
    }

    /** Made on first use. */
    public synchronized GramAlgorithm gramAlgorithm() {
        if (gramAlgorithm == null) {
            gramAlgorithm = new GramAlgorithm(atoms);
        }
        return gramAlgorithm;
    }

    /** Returns the same map with a Hessian that the caller has made. */
    public LinearMap with(Hessian made) {
        LinearMap prepared = new LinearMap(atoms, window);
        prepared.hessian = made;
        return prepared;
    }
}
