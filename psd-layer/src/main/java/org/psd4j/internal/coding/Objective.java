package org.psd4j.internal.coding;

import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Encoder;
import org.psd4j.solver.internal.DenseMap;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/**
 * Equation 4, for one kind of layer.
 *
 * @param centred whether each sample's mean is removed
 * @param crop for a convolutional dictionary, how it slides over a sample
 */
public record Objective(
        Encoder encoder,
        double alpha,
        boolean centred,
        @Nullable Window crop,
        Stopping stopping) {

    public Objective with(double otherAlpha, Stopping otherStopping) {
        return new Objective(encoder, otherAlpha, centred, crop, otherStopping);
    }

    /** The samples as the dictionary is to rebuild them. */
    public Matrix targets(Matrix samples) {
        return centred ? samples.centredRows() : samples;
    }

    public LinearMap map(Matrix atoms) {
        return crop == null ? new DenseMap(atoms) : new ConvolutionalMap(atoms, crop);
    }

    /** Minimises the loss over the codes of these {@link #targets}, from their prediction or, at α = 0, from zero. */
    public InnerLoop.Result optimalCodes(
            LinearMap map, DoubleSupplier bound, double lambda, Matrix targets, @Nullable Matrix prediction) {
        if (prediction != null && Double.isInfinite(alpha)) {
            return new InnerLoop.Result(prediction, 0);
        }
        Matrix correlations = map.correlate(targets);
        return new InnerLoop(map, bound.getAsDouble(), lambda, alpha, stopping)
                .solve(correlations, prediction != null ? prediction : correlations.scaled(0));
    }

    /** Finds the optimal codes for these {@link #targets}, and the gradient with those codes held fixed. */
    public BatchFit fit(Weights weights, double lambda, Matrix targets) {
        LinearMap map = map(weights.atoms());
        FilterBank.Trace trace = new FilterBank(weights.predictor(), encoder, centred).trace(map.inputs(targets));
        Matrix prediction = trace.codes();
        Matrix codes = optimalCodes(map, map::curvatureBound, lambda, targets, prediction)
                .codes();
        Matrix residual = targets.minus(map.reconstruct(codes));
        Matrix miss = prediction.minus(codes);
        // At α = 0 the predictor does not pull on the codes, but still has to learn them.
        double weight = alpha == 0 || Double.isInfinite(alpha) ? 1 : alpha;
        Matrix predictionGradient = Double.isInfinite(alpha)
                ? map.correlate(residual).scaled(-2).plus(lambda, codes.map(Elementwise.SIGN))
                : miss.scaled(2 * weight);
        Rows unexplained = map.inputs(residual);
        Weights gradient =
                new Weights(trace.backward(predictionGradient).weights(), unexplained.weightedSums(codes.scaled(-2)));
        Statistics statistics = new Statistics(targets, residual, codes, miss, lambda, weight, trace.saturation());
        return new BatchFit(gradient, statistics, codes, unexplained);
    }
}
