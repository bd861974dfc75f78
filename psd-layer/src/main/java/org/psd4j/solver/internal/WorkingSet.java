package org.psd4j.solver.internal;

import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.internal.kernel.Variable;

/**
 * The inner loop for a wide dictionary and codes that are nearly all zero. It descends over each sample's most
 * promising units alone, and checks the optimality conditions of the others with one full product. A sample that fails
 * gets more units, and in the end all of them, so its path depends on no other sample.
 */
record WorkingSet(InnerLoop loop, Hessian hessian, Penalty penalty) {
    private static final int FIRST_SIZE = 48;
    private static final int GROWTH = 3;

    /** A sparse product costs several times as much for each unit, so a set pays only up to this share of them. */
    private static final int UNITS_PER_MEMBER = 8;

    private static final int LEAST_UNITS = 1024;

    /** Each check costs as much as half a full iteration, so a handful of iterations are better taken in full. */
    private static final int LEAST_ITERATIONS = 3;

    static boolean pays(Hessian hessian, Stopping stopping) {
        return hessian.map().codeRows() == 1
                && hessian.gram() == null
                && hessian.map().atoms().rows() >= LEAST_UNITS
                && stopping.maxIterations() >= LEAST_ITERATIONS;
    }

    /** Solves for every row, given Bᵀy + αF. */
    InnerLoop.Result solve(Matrix target, Matrix start) {
        return solve(target, start, target, Support.empty(target.rows(), target.columns()), FIRST_SIZE);
    }

    /** Adds the units with the steepest {@code slope} to those taken, up to the given size. */
    private InnerLoop.Result solve(Matrix target, Matrix start, Matrix slope, Support taken, int size) {
        if (size * UNITS_PER_MEMBER > target.columns()) {
            return loop.descend(target, start, hessian.map());
        }
        Kernels kernels = target.kernels();
        Matrix atoms = hessian.map().atoms();
        Matrix zeros = kernels.filled(1, target.columns(), 0);
        Support support = kernels.sparse()
                .largest(
                        slope,
                        zeros,
                        kernels.filled(1, target.columns(), 1),
                        !penalty.nonNegative(),
                        taken,
                        size - taken.active());
        SparseMatrix members = new SparseMatrix(support, kernels.sparse().pick(target, support));
        double[] lengths = target.rowDots(target);
        InnerLoop.Result within = loop.descend(
                members.values(),
                members.pick(start),
                lengths,
                (descent, finished) -> members.correlations(
                                members.with(descent.point()).times(atoms), atoms)
                        .values());
        Codes codes = members.with(within.codes().values());

        // A unit outside the set is rightly zero while its slope is within λ/2.
        Matrix newSlope = target.minus(hessian.times(codes));
        Matrix outside = newSlope.minus(members.with(members.pick(newSlope)).dense());
        Matrix excess = penalty.proximal(0.5).apply(outside, new boolean[outside.rows()]);
        double[] violations = excess.rowDots(excess);
        int[] failed = IntStream.range(0, violations.length)
                .filter(row -> violations[row] > loop.negligible(lengths[row]))
                .toArray();
        Matrix solved = codes.dense();
        if (failed.length == 0) {
            return new InnerLoop.Result(solved.detached(), within.unconverged());
        }

        InnerLoop.Result rest = solve(
                target.select(failed),
                solved.select(failed),
                newSlope.select(failed),
                support.select(failed),
                GROWTH * size);
        Variable all = solved.variable();
        all.setRows(failed, rest.codes().dense());
        return new InnerLoop.Result(all.value(), Math.max(rest.unconverged(), within.unconverged() - failed.length));
    }
}
