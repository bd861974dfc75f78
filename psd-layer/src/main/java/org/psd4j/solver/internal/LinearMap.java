package org.psd4j.solver.internal;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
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
    private final @Nullable Matrix known;

    /** The map without gaps, which keeps what is made on first use. */
    private final LinearMap whole;

    private @Nullable Hessian hessian;
    private @Nullable GramAlgorithm gramAlgorithm;

    public LinearMap(Matrix atoms) {
        this(atoms, Window.whole(atoms.columns()));
    }

    public LinearMap(Matrix atoms, Window window) {
        this.atoms = atoms;
        this.window = window;
        known = null;
        whole = this;
    }

    private LinearMap(LinearMap whole, Matrix known) {
        atoms = whole.atoms;
        window = whole.window;
        this.known = known;
        this.whole = whole;
    }

    /**
     * Returns the map M ⊙ Bz for one batch of samples, which must hold zeros in their gaps.
     *
     * @param mask a row for each sample, with 1 for a known value and 0 for a gap
     */
    public LinearMap masked(Matrix mask) {
        return new LinearMap(whole, mask);
    }

    /** Returns the map for these samples, {@link #masked} wherever they hold NaN. */
    public LinearMap seenThrough(Matrix samples) {
        return Gaps.areIn(samples) ? masked(new Gaps(samples).known()) : this;
    }

    /** Returns the map for a range of its samples. */
    LinearMap range(int from, int to) {
        return known == null ? this : masked(known.rowRange(from, to));
    }

    /** The mask, or null if no sample has gaps. */
    public @Nullable Matrix known() {
        return known;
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
        Matrix samples = codes.times(atoms).overlapAdd(window);
        return known == null ? samples : samples.multiplied(known);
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

    /** Unless one was given, the Hessian is made on first use, and outlives the scope that first needed it.
     * A mask only lowers the curvature, so it is that of the map without gaps.
     */
    public synchronized Hessian hessian() {
        if (known != null) {
            return whole.hessian();
        }
        if (hessian == null) {
            hessian = atoms.kernels().memory().unscoped(() -> Hessian.of(this, new double[0]));
        }
        return hessian;
    }

    /** With more atoms than known inputs the problem is singular, and FISTA needs thousands of iterations. */
    public boolean suitsFeatureSign(Penalty penalty) {
        return window.isWhole()
                && penalty.norm().unitWeights().isPresent()
                && (atoms.rows() > atoms.columns() || known != null)
                && atoms.columns() <= MOST_SEARCHED_INPUTS
                && atoms.rows() <= MOST_SEARCHED_UNITS;
    }

    /** Orthogonal matching pursuit, through the Gram matrix if the dictionary is small or the targets have gaps. */
    public SparseMatrix pursue(Matrix targets, int active, boolean nonNegative) {
        Penalty none = Penalty.l1(0, nonNegative);
        if (known == null && !suitsFeatureSign(none)) {
            return new SupportFit(atoms, nonNegative).pursue(targets, active);
        }
        Matrix codes = byGram(new MatchingPursuit(active), targets, none, new Stopping(PURSUIT_TOLERANCE, active))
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

    /** Codes each target by a method that works on the Gram matrix. */
    public InnerLoop.Result byGram(GramProblem.Method method, Matrix targets, Penalty penalty, Stopping stopping) {
        return whole.gramAlgorithm().solve(method, targets, known, penalty, stopping);
    }

    /** Codes the targets by FISTA, from empty codes. */
    public InnerLoop.Result byDescent(Matrix targets, Penalty penalty, Stopping stopping) {
        Matrix correlations = correlate(targets);
        return new InnerLoop(this, penalty, 0, stopping).solve(correlations, correlations.scaled(0));
    }

    /** Codes the targets by whichever of those two suits the problem. */
    public InnerLoop.Result exactCodes(Matrix targets, Penalty penalty, Stopping stopping) {
        return suitsFeatureSign(penalty)
                ? byGram(FeatureSign::solve, targets, penalty, stopping)
                : byDescent(targets, penalty, stopping);
    }

    private synchronized GramAlgorithm gramAlgorithm() {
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
