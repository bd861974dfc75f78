package org.psd4j.solver.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.Vectors;

/**
 * Minimises ‖y − Bz‖² + penalty(z) + α‖z − F‖² over z by FISTA (Beck and Teboulle, 2009). The momentum is capped at the
 * best one for a strongly convex problem, and restarts when it overshoots (O'Donoghue and Candès, 2015). Each sample
 * has its own momentum and stops on its own, so its code does not depend on the rest of the batch.
 */
public final class InnerLoop {
    private final Hessian hessian;
    private final LinearMap map;
    private final Stopping stopping;
    private final Penalty penalty;
    private final Descent.Step step;
    private final double momentumCap;
    private final double roundoff;

    /** Codes, and how many samples were still moving at the iteration cap. */
    public record Result(Codes codes, int unconverged) {}

    public InnerLoop(LinearMap map, Penalty penalty, double alpha, Stopping stopping) {
        this.hessian = map.hessian();
        this.map = map;
        this.stopping = stopping;
        double size = 1 / (hessian.bound() + alpha); // on the halved loss
        this.step = new Descent.Step(size, alpha);
        this.penalty = penalty;
        double q = Math.sqrt(alpha * size);
        this.momentumCap = (1 - q) / (1 + q);
        this.roundoff = map.atoms().kernels().dataType() == DataType.DOUBLE ? Math.ulp(1.0) : Math.ulp(1f);
    }

    /** Solves for every sample, given Bᵀy and starting from the prediction F. */
    public Result solve(Matrix correlations, Matrix prediction) {
        Kernels kernels = prediction.kernels();
        int rows = map.codeRows();
        int chunk = Math.max(leastChunk(), kernels.chunks().size(8L * rows * prediction.columns()));
        List<Result> parts = kernels.chunks().map(prediction.rows() / rows, chunk, (from, to) -> {
            Matrix start = prediction.rowRange(from * rows, to * rows);
            Matrix target = correlations.rowRange(from * rows, to * rows).plus(step.alpha(), start);
            return penalty.isPlain() && map.known() == null && WorkingSet.pays(hessian, stopping)
                    ? new WorkingSet(this, hessian, penalty).solve(target, start)
                    : descend(target, start, map.range(from, to));
        });
        return new Result(
                kernels.stack(parts.stream().map(part -> part.codes().dense()).toList()),
                parts.stream().mapToInt(Result::unconverged).sum());
    }

    /**
     * A chunk iterates until its slowest sample stops, so small ones waste less. But without a Gram matrix, each chunk
     * reads all the atoms twice in every iteration.
     */
    private int leastChunk() {
        if (map.codeRows() > 1) {
            return 1;
        }
        return hessian.gram() == null ? 64 : 32;
    }

    /** Descends over all units, given Bᵀy + αF. */
    Result descend(Matrix target, Matrix start, LinearMap ofRows) {
        return descend(
                target,
                start,
                target.rowDots(target),
                ofRows.known() == null
                        ? hessian::times
                        : (descent, finished) -> ofRows.correlate(ofRows.reconstruct(descent.point())));
    }

    /** The squared length of a gradient that counts as zero, given that of a sample's Bᵀy + αF. */
    double negligible(double targetLength) {
        return stopping.tolerance() * stopping.tolerance() * targetLength;
    }

    /**
     * Descends over some of the units.
     *
     * @param targetLengths the squared length of each row's target over all units
     * @param curvature gives BᵀB times a descent's point, for its rows that are not finished
     */
    Result descend(
            Matrix target, Matrix start, double[] targetLengths, BiFunction<Descent, boolean[], Matrix> curvature) {
        Descent descent = penalty.descend(start, target, step);
        int rows = map.codeRows();
        double[] momentum = new double[target.rows()];
        boolean[] finished = new boolean[target.rows()];
        int[] age = new int[target.rows() / rows];
        double allowance = stopping.tolerance() * step.size();
        int moving = age.length;
        for (int iteration = 0; iteration < stopping.maxIterations() && moving > 0; iteration++) {
            Descent.Movement movement = target.kernels()
                    .memory()
                    .scoped(() -> descent.advance(curvature.apply(descent, finished), momentum, finished));
            for (int sample = 0; sample < age.length; sample++) {
                int from = sample * rows;
                int to = from + rows;
                if (finished[from]) {
                    continue;
                }
                double enough = allowance * allowance * Vectors.sum(targetLengths, from, to)
                        + roundoff * roundoff * Vectors.sum(movement.length(), from, to);
                if (Vectors.sum(movement.moved(), from, to) > enough) {
                    age[sample] = Vectors.sum(movement.alignment(), from, to) < 0 ? 1 : age[sample] + 1;
                    Arrays.fill(momentum, from, to, Math.min(momentumCap, age[sample] / (age[sample] + 3.0)));
                } else {
                    Arrays.fill(finished, from, to, true);
                    moving--;
                }
            }
        }
        return new Result(descent.codes().detached(), moving);
    }
}
