package org.psd4j.internal.training;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** Equation 4, for one choice of predictor, geometry and code step. */
public record Objective(Predictor predictor, Geometry geometry, CodeStep codeStep) {
    /** Returns this objective at another α, solved to another precision. */
    public Objective with(double alpha, Stopping stopping) {
        return new Objective(
                predictor, geometry, CodeStep.of(alpha, codeStep.sparsity().stoppingAt(stopping)));
    }

    public LambdaControl lambdaControl() {
        return codeStep.sparsity().control();
    }

    /** Binds the predictor to its {@link Weights#predictor parameters}. */
    public FilterBank bank(List<Matrix> parameters, Supplier<Matrix> atoms) {
        return new FilterBank(
                predictor, parameters, atoms, geometry.convolution().centred());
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

    /** The samples as the dictionary is to rebuild them. */
    public Matrix targets(Matrix samples) {
        return geometry.convolution().centred() ? samples.centredRows() : samples;
    }

    /**
     * Finds the optimal codes for these {@link #targets}, and the gradient with those codes held fixed. The arguments
     * are in the caller's units. The result is that of the loss on targets / scale, so that no square can overflow.
     */
    public BatchFit fit(Weights weights, double callersLambda, Matrix callersTargets, double scale) {
        LinearMap map = geometry.map(weights.atoms());
        FilterBank bank = bank(weights.predictor(), weights::atoms);
        Predictor.Trace trace = bank.trace(map.inputs(callersTargets));

        double lambda = callersLambda / scale;
        Matrix targets = callersTargets.scaled(1 / scale);
        Codes prediction = trace.codes().with(trace.codes().values().scaled(1 / scale));
        Codes codes = codeStep.optimalCodes(map, targets, prediction, lambda).codes();
        Matrix residual = targets.minus(map.reconstruct(codes));
        Matrix predictionError = prediction.values().minus(codes.values());
        Rows unexplained = map.inputs(residual);

        Supplier<List<Derivative>> gradient = () -> {
            Matrix pull = codeStep.predictionGradient(map, codes, predictionError, residual, lambda);
            List<Derivative> parts = bank.gradient(trace.backward(pull.scaled(1 / scale)));
            parts.add(Weights.ATOMS, codes.with(codes.values().scaled(-2)).weigh(unexplained));
            return parts;
        };
        Statistics statistics = new Statistics(
                targets, residual, codes, predictionError, lambda, codeStep.predictionWeight(), trace.saturation());
        return new BatchFit(gradient, statistics, codes, unexplained);
    }
}
