package org.psd4j.internal.training;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.LinearMap;

/**
 * Steers λ until a target share of the optimal codes is non-zero.
 *
 * <p>On narrow data many atoms are nearly parallel, and are active together. Raising λ does not part them: it meets the
 * target by leaving whole samples with no code. When that happens λ falls instead, and the density stays above target.
 *
 * @param inputs the length of an atom
 * @param groupSize how many units become active together
 * @param asked whether the user gave the target
 */
public record DensityControl(double target, int inputs, int groupSize, boolean asked) implements LambdaControl {
    /** By how much log λ moves in a step when the density is twice its target. */
    private static final double RATE = 0.1;

    /** Keeps λ within reach when no value of it meets the target. */
    private static final double SMALLEST_LAMBDA = 1e-4;

    /** Samples may go without a code while the others hold this share of the batch's energy. */
    private static final double ENOUGH_EXPLAINED = 0.8;

    /** How many more samples may lack a code than would if units fired independently. */
    private static final double SPARE_EMPTY_CODES = 0.15;

    @Override
    public double inForce(double stored) {
        return stored;
    }

    /** The λ that would meet the target if the atoms were orthogonal. */
    @Override
    public double initial(LinearMap map, Matrix targets) {
        double[] sorted = Arrays.stream(map.correlate(targets).toDoubles())
                .map(Math::abs)
                .filter(value -> value > 0)
                .sorted()
                .toArray();
        return sorted.length == 0 ? 1 : 2 * sorted[(int) ((1 - target) * (sorted.length - 1))];
    }

    /** The error is relative, so that a target of 0.005 is met as quickly as one of 0.5. */
    @Override
    public double adapt(double lambda, BatchFit fit, double weight) {
        Statistics batch = fit.statistics();
        if (batch.informativeRows() == 0) {
            return 1;
        }
        double error = emptiesCodes(lambda, batch, fit.codedRows()) ? -1 : Math.min(3, batch.density() / target - 1);
        return Math.max(SMALLEST_LAMBDA / lambda, StrictMath.exp(weight * RATE * error));
    }

    @Override
    public Optional<String> diagnose(Statistics statistics) {
        return !asked || statistics.density() <= 2 * target
                ? Optional.empty()
                : Diagnosis.problem(
                        "the density is %.3g, not the %.3g that was asked for. If more epochs do not lower it, the"
                                + " atoms are too alike to be active apart: use fewer units.",
                        statistics.density(), target);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "lambda adapts for density %.3g", target);
    }

    private boolean emptiesCodes(double lambda, Statistics batch, long coded) {
        // A typical sample has length √inputs, and λ takes λ/2 off its code. A quarter is always tolerable.
        if (lambda < Math.sqrt(inputs) / 2 || batch.explainedEnergy() > ENOUGH_EXPLAINED) {
            return false;
        }

        double emptyByChance = StrictMath.exp(-batch.density() * batch.units() / groupSize);
        return 1 - (double) coded / batch.informativeRows() > emptyByChance + SPARE_EMPTY_CODES;
    }
}
