package org.psd4j.internal.coding;

import java.util.Arrays;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.options.Encoder;

/**
 * Steers λ until a target share of the optimal codes is non-zero. It works on inputs of unit scale.
 *
 * <p>On narrow data many atoms are nearly parallel, and are active together. Raising λ does not part them: it meets the
 * target by leaving whole samples with no code. When that happens λ falls instead, and the density stays above target.
 *
 * @param inputs the length of an atom
 */
public record DensityControl(double target, int inputs) {
    /** By how much log λ moves in a step when the density is twice its target. */
    private static final double RATE = 0.1;

    /** Keeps λ within reach when no value of it meets the target. */
    private static final double SMALLEST_LAMBDA = 1e-4;

    /** Samples may go without a code while the others hold this share of the batch's energy. */
    private static final double ENOUGH_EXPLAINED = 0.8;

    /** How many more samples may lack a code than would if units fired independently. */
    private static final double SPARE_EMPTY_CODES = 0.15;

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

    /**
     * The error is relative, so that a target of 0.005 is met as quickly as one of 0.5.
     *
     * @param weight the batch's size as a share of a full batch's
     */
    double adapt(double lambda, Statistics batch, Matrix codes, double weight) {
        if (batch.informativeRows() == 0) {
            return lambda;
        }
        double error = emptiesCodes(lambda, batch, codes) ? -1 : Math.min(3, batch.density() / target - 1);
        return Math.max(SMALLEST_LAMBDA, lambda * StrictMath.exp(weight * RATE * error));
    }

    private boolean emptiesCodes(double lambda, Statistics batch, Matrix codes) {
        // A typical sample has length √inputs, and λ takes λ/2 off its code. A quarter is always tolerable.
        if (lambda < Math.sqrt(inputs) / 2 || batch.explainedEnergy() > ENOUGH_EXPLAINED) {
            return false;
        }
        long coded =
                Arrays.stream(codes.rowDots(codes)).filter(square -> square > 0).count();
        double emptyByChance = StrictMath.exp(-batch.density() * batch.units());
        return 1 - (double) coded / batch.informativeRows() > emptyByChance + SPARE_EMPTY_CODES;
    }
}
