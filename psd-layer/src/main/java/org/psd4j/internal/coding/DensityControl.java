package org.psd4j.internal.coding;

import java.util.Arrays;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.options.Encoder;

/** Steers λ until a target share of the optimal codes is non-zero. It works on inputs of unit scale. */
public record DensityControl(double target) {
    /** By how much log λ moves in a step when the density is twice its target. */
    private static final double RATE = 0.1;
    /** Keeps λ within reach when no value of it meets the target. */
    private static final double SMALLEST_LAMBDA = 1e-4;

    /** About half (tanh) or a fifth (shrinkage) of the smaller of inputs and units. */
    public static double defaultTarget(Encoder encoder, int inputs, int units) {
        return (encoder == Encoder.TANH ? 0.5 : 0.2) * Math.min(inputs, units) / units;
    }

    /** The λ that would meet the target if the atoms were orthogonal. */
    double initialLambda(Matrix correlations) {
        double[] sorted = Arrays.stream(correlations.toDoubles())
                .map(Math::abs)
                .filter(value -> value > 0)
                .sorted()
                .toArray();
        return sorted.length == 0 ? 1 : 2 * sorted[(int) ((1 - target) * (sorted.length - 1))];
    }

    /** The error is relative, so that a target of 0.005 is met as quickly as one of 0.5. */
    double adapt(double lambda, Statistics batch) {
        if (batch.informativeRows() == 0) {
            return lambda;
        }
        double error = Math.min(3, batch.density() / target - 1);
        return Math.max(SMALLEST_LAMBDA, lambda * StrictMath.exp(RATE * error));
    }
}
