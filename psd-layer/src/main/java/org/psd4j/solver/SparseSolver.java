package org.psd4j.solver;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Norm;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.options.Groups;
import org.psd4j.solver.internal.FeatureSign;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.MatchingPursuit;
import org.psd4j.solver.internal.Stopping;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A way to find sparse codes. Solvers are immutable, work on whole batches on the library's threads, and never change
 * their arguments.
 *
 * <pre>{@code
 * Solution solution = SparseSolver.featureSign().prepare(dictionary).solve(signals, 1.5);
 * }</pre>
 */
public final class SparseSolver {
    private final String name;
    private final Stopping stopping;
    private final Algorithm algorithm;
    private final Terms terms;

    /** The penalty, less its λ. */
    private record Terms(
            boolean nonNegative,
            double @Nullable [] weights,
            double ridge,
            @Nullable Groups groups) {}

    private SparseSolver(String name, Stopping stopping, Algorithm algorithm) {
        this(name, stopping, algorithm, new Terms(false, null, 0, null));
    }

    private SparseSolver(String name, Stopping stopping, Algorithm algorithm, Terms terms) {
        this.name = name;
        this.stopping = stopping;
        this.algorithm = algorithm;
        this.terms = terms;
    }

    /** {@return feature-sign search for a small dictionary with more atoms than inputs, and otherwise FISTA} */
    public static SparseSolver automatic() {
        return new SparseSolver("the automatic solver", new Stopping(1e-6, 20_000), new Algorithm.Fista(true));
    }

    /** Feature-sign search, which ends at the exact minimum. Best when codes have few non-zeros. */
    public static SparseSolver featureSign() {
        return new SparseSolver(
                "feature-sign", new Stopping(1e-9, 10_000), new Algorithm.ByGram(FeatureSign::solve, false));
    }

    /** Cyclic coordinate descent. Quick on sparse codes, and slow when atoms are nearly parallel. */
    public static SparseSolver coordinateDescent() {
        return new SparseSolver(
                "coordinate descent",
                new Stopping(1e-6, 20_000),
                new Algorithm.ByGram(CoordinateDescent::solve, false));
    }

    /** FISTA, on the matrix kernels. Its cost does not grow with the non-zeros, and it needs no Gram matrix. */
    public static SparseSolver fista() {
        return new SparseSolver("FISTA", new Stopping(1e-6, 20_000), new Algorithm.Fista(false));
    }

    /**
     * Orthogonal matching pursuit: least squares on at most {@code atoms} greedily chosen atoms. It has no ℓ₁ penalty,
     * but stops early once no atom's correlation with the residual exceeds λ/2; pass λ = 0 for the classic form.
     */
    public static SparseSolver matchingPursuit(int atoms) {
        if (atoms < 1) {
            throw new IllegalArgumentException("Matching pursuit needs at least 1 atom, but got " + atoms + ".");
        }
        return new SparseSolver(
                "matching pursuit", new Stopping(1e-6, atoms), new Algorithm.ByGram(new MatchingPursuit(atoms), true));
    }

    /** Returns this solver with another tolerance, relative to each signal's correlations with the atoms. */
    public SparseSolver tolerance(double tolerance) {
        return new SparseSolver(name, new Stopping(tolerance, stopping.maxIterations()), algorithm, terms);
    }

    /** Returns this solver with another cap on the steps or sweeps for one signal. */
    public SparseSolver maxIterations(int maxIterations) {
        return new SparseSolver(name, new Stopping(stopping.tolerance(), maxIterations), algorithm, terms);
    }

    /** {@return this solver for codes that are never negative, as with scikit-learn's {@code positive=True}} */
    public SparseSolver nonNegative(boolean nonNegative) {
        return with(new Terms(nonNegative, terms.weights, terms.ridge, terms.groups));
    }

    /** {@return this solver for the penalty λ Σ wⱼ|zⱼ|, with a positive weight for each atom} */
    public SparseSolver atomWeights(double... weights) {
        return with(new Terms(terms.nonNegative, weights.clone(), terms.ridge, terms.groups));
    }

    /** {@return this solver with ridge·‖z‖² added to the loss, which makes it the elastic net} */
    public SparseSolver ridge(double ridge) {
        return with(new Terms(terms.nonNegative, terms.weights, ridge, terms.groups));
    }

    /**
     * {@return this solver for λ times the sum of the groups' lengths, which needs {@link #fista} or {@link
     * #automatic}}
     */
    public SparseSolver groups(Groups groups) {
        return with(new Terms(terms.nonNegative, terms.weights, terms.ridge, Objects.requireNonNull(groups, "groups")));
    }

    private SparseSolver with(Terms other) {
        return new SparseSolver(name, stopping, algorithm, other);
    }

    /** Does the work that depends only on the dictionary, which is inputs × atoms. Its columns may have any length. */
    public Prepared prepare(INDArray dictionary) {
        if (dictionary.rank() != 2 || dictionary.isEmpty()) {
            throw new IllegalArgumentException(
                    "A dictionary must be [inputs, atoms], but got " + Arrays.toString(dictionary.shape()) + ".");
        }
        Kernels kernels = Kernels.forType(dictionary.dataType());
        return kernels.memory().unscoped(() -> {
            Matrix atoms = kernels.arrays().samples(dictionary).transposed();
            requireFinite(atoms, "dictionary's column", 0);
            Penalty penalty =
                    new Penalty(0, Norm.of(atoms.rows(), terms.weights, terms.groups), terms.ridge, terms.nonNegative);
            return new Prepared(this, algorithm.prepare(new LinearMap(atoms), penalty), penalty);
        });
    }

    @Override
    public String toString() {
        return name;
    }

    private static void requireFinite(Matrix rows, String what, int firstRow) {
        double[] squares = rows.rowDots(rows);
        for (int row = 0; row < squares.length; row++) {
            if (!Double.isFinite(squares[row])) {
                throw new IllegalArgumentException("The %s %d holds NaN or infinity, or a value too large to square."
                        .formatted(what, firstRow + row));
            }
        }
    }

    /** A solver with its dictionary. Many threads may use one at once. */
    public static final class Prepared {
        private static final Logger LOG = LoggerFactory.getLogger(SparseSolver.class);

        private final SparseSolver solver;
        private final LinearMap map;
        private final Penalty penalty;

        private Prepared(SparseSolver solver, LinearMap map, Penalty penalty) {
            this.solver = solver;
            this.map = map;
            this.penalty = penalty;
        }

        /** Codes the rows of {@code signals}, which is samples × inputs. */
        public Solution solve(INDArray signals, double lambda) {
            return solve(signals, lambda, false);
        }

        /**
         * Codes signals with gaps: only their known values count in ‖y − Bz‖². Bz then fills the gaps.
         *
         * @param mask 1 for each known value and 0 for each gap, with a row for each signal or one for all. NaN is a
         *     gap too
         */
        public Solution solve(INDArray signals, INDArray mask, double lambda) {
            return solve(Gaps.marked(signals, mask), lambda, true);
        }

        private Solution solve(INDArray signals, double lambda, boolean gaps) {
            Matrix atoms = map.atoms();
            if (signals.rank() != 2 || signals.isEmpty() || signals.size(1) != atoms.columns()) {
                throw new IllegalArgumentException(
                        "A dictionary of [%d, %d] needs signals of [samples, %1$d], but got %s."
                                .formatted(atoms.columns(), atoms.rows(), Arrays.toString(signals.shape())));
            }
            if (!(lambda >= 0 && Double.isFinite(lambda))) {
                throw new IllegalArgumentException("lambda must be finite and at least 0, but got " + lambda + ".");
            }
            Kernels kernels = atoms.kernels();
            INDArray input = kernels.arrays().contiguous(signals);
            int samples = signals.rows();
            INDArray codes = Nd4j.createUninitialized(kernels.dataType(), samples, atoms.rows());
            AtomicInteger unconverged = new AtomicInteger();
            kernels.chunks().forEach(samples, Math.max(32, kernels.chunks().size(4L * atoms.rows())), (from, to) -> {
                Matrix chunk = kernels.arrays().samples(input, from, to);
                Matrix values = gaps ? Gaps.zeroed(chunk) : chunk;
                requireFinite(values, "signals' row", from);
                InnerLoop.Result result =
                        solver.algorithm.solve(map.seenThrough(chunk), values, penalty.at(lambda), solver.stopping);
                result.codes().dense().writeTo(codes, (long) from * atoms.rows());
                unconverged.addAndGet(result.unconverged());
            });
            if (unconverged.get() > 0) {
                LOG.warn("{} stopped at its iteration cap on {} of {} samples.", solver, unconverged, samples);
            }
            return new Solution(codes, unconverged.get());
        }
    }
}
