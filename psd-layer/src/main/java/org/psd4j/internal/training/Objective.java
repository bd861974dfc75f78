package org.psd4j.internal.training;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Chunks;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.predictor.PatchNormalization;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.solver.internal.Hessian;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** Equation 4, for one choice of predictor, geometry and code step.
 *
 * @param gaps whether NaN in a sample marks a value that the loss leaves out
 */
public record Objective(
        Predictor predictor, Geometry geometry, CodeStep codeStep, boolean gaps, boolean nonNegativeAtoms) {
    /** A batch is fitted in parts of about this many code vectors, so that threads need not meet after each product. */
    private static final int CODES_PER_PART = 64;

    /** Returns this objective at another α, solved to another precision. */
    public Objective with(double alpha, Stopping stopping) {
        return with(CodeStep.of(alpha, codeStep.sparsity().stoppingAt(stopping)));
    }

    Objective with(CodeStep other) {
        return new Objective(predictor, geometry, other, gaps, nonNegativeAtoms);
    }

    /** Whether the atoms have more to obey than unit length. */
    boolean constrainsAtoms() {
        return nonNegativeAtoms || !subspaces().isEmpty();
    }

    /** Returns unit atoms, made to obey the layer's rule for them if it has one. */
    public Matrix constrained(Matrix atoms) {
        if (nonNegativeAtoms) {
            return atoms.map(Elementwise.POSITIVE_PART).unitRows();
        }
        return subspaces().isEmpty() ? atoms : Subspaces.orthonormal(atoms, subspaces());
    }

    /**
     * Signed units in the same groups stand for a subspace. Their atoms are kept orthogonal, or the penalty would
     * reward copies of one.
     */
    private List<int[]> subspaces() {
        Penalty penalty = codeStep.sparsity().penalty();
        return penalty.nonNegative()
                ? List.of()
                : penalty.norm().cells().stream()
                        .filter(cell -> cell.length < geometry.atomLength())
                        .toList();
    }

    /** At α = 0, returns this objective with codes that are found without the prediction. */
    public Objective unguided() {
        return codeStep.alpha() == 0 ? with(new CodeStep.Unguided(codeStep.sparsity())) : this;
    }

    public LambdaControl lambdaControl() {
        return codeStep.sparsity().control();
    }

    /** Binds the predictor to its {@link Weights#predictor parameters}. */
    public FilterBank bank(
            List<Matrix> parameters, Supplier<Matrix> atoms, @Nullable PatchNormalization normalization) {
        return new FilterBank(predictor, parameters, atoms, geometry.valuesPerRemovedMean(), normalization, gaps);
    }

    /** For each of the {@link Weights#parts}, the amount that counts as 1 to an optimiser. */
    double[] optimizerUnits(int units, double scale) {
        double step = predictor.stepScale(geometry.atomLength(), units);
        List<Double> factors = new ArrayList<>(List.of(step, step, 1.0, 1.0));
        predictor
                .extras()
                .forEach(extra -> factors.add(
                        extra.initial().applyAsDouble(step) / extra.initial().applyAsDouble(1)));
        return Vectors.generate(factors.size(), part -> factors.get(part) * Weights.unitOf(part, scale));
    }

    /**
     * Finds the optimal codes for these {@link Geometry#centred centred} targets, and the gradient with those codes
     * held fixed. The arguments are in the caller's units. The result is that of the loss on targets / scale, so that
     * no square can overflow.
     */
    public BatchFit fit(Weights weights, double lambda, Matrix targets, double scale) {
        return fit(weights, map(weights, new double[0]), lambda, targets, scale);
    }

    /**
     * The dictionary's map, with its Hessian made from an earlier {@link Hessian#direction} if the code step needs one.
     */
    LinearMap map(Weights weights, double[] direction) {
        LinearMap map = geometry.map(weights.atoms());
        return codeStep.iterates() ? map.with(Hessian.of(map, direction)) : map;
    }

    BatchFit fit(Weights weights, LinearMap map, double lambda, Matrix targets, double scale) {
        FilterBank bank = bank(weights.predictor(), weights::atoms, null);
        Chunks chunks = targets.kernels().chunks();
        int part = Math.max(1, CODES_PER_PART / map.codeRows());
        if (!chunks.runInParallel() || targets.rows() <= part) {
            return fit(bank, map, lambda, targets, scale);
        }
        return chunks
                .map(
                        targets.rows(),
                        part,
                        (from, to) -> fit(bank, map, lambda, targets.rowRange(from, to), scale)
                                .detached())
                .stream()
                .reduce(BatchFit::and)
                .orElseThrow();
    }

    private BatchFit fit(FilterBank bank, LinearMap whole, double callersLambda, Matrix callersTargets, double scale) {
        LinearMap map = gaps ? whole.seenThrough(callersTargets) : whole;
        Predictor.Trace trace = bank.trace(map.inputs(callersTargets));

        double lambda = callersLambda / scale;
        Matrix targets = (gaps ? Gaps.zeroed(callersTargets) : callersTargets).scaled(1 / scale);
        Codes prediction = trace.codes().with(trace.codes().values().scaled(1 / scale));
        Codes codes = codeStep.optimalCodes(map, targets, prediction, lambda).codes();
        Matrix residual = targets.minus(map.reconstruct(codes));
        Matrix predictionError = prediction.values().minus(codes.values());
        Matrix pull = codeStep.predictionGradient(map, codes, predictionError, residual, lambda);
        List<Derivative> gradient = bank.gradient(trace.backward(pull.scaled(1 / scale)));
        gradient.add(Weights.ATOMS, codes.with(codes.values().scaled(-2)).weigh(map.inputs(residual)));
        long coded = Arrays.stream(codes.values().rowDots(codes.values()))
                .filter(square -> square > 0)
                .count();
        Statistics statistics = new Statistics(
                targets,
                residual,
                codes,
                predictionError,
                codeStep.sparsity().penalty().at(lambda),
                codeStep.predictionWeight(),
                trace.saturation().getAsDouble());
        return new BatchFit(gradient, statistics, coded, List.of(codes), residual);
    }
}
