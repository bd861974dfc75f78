package org.psd4j.internal.training;

import java.util.Locale;
import java.util.Optional;

/** The ways in which pretraining goes wrong while its loss stays finite. */
public final class Diagnosis {
    /** Beyond this mean of tanh², the tanh's mean slope is under a tenth. */
    private static final double SATURATED = 0.9;

    /** Codes that explain less than this share of the variance say little about their samples. */
    private static final double LEAST_EXPLAINED = 0.2;

    /** Samples whose variance is below this share of their mean square differ by little more than rounding. */
    private static final double ALIKE = 1e-4;

    /** A predictor that gives zero for every sample has a signal-to-noise ratio of 0 dB. */
    private static final double LEAST_SNR = 0.5;

    private Diagnosis() {}

    /** Says what is most wrong with the batches behind these statistics, and what to change. */
    public static Optional<String> of(Statistics statistics) {
        if (statistics.informativeRows() == 0) {
            return problem("every sample is zero, so there is nothing to learn. Check the data and the layers below.");
        }
        if (statistics.density() == 0) {
            return problem("all codes are zero, most likely because lambda is too large for this data. Lower it, or"
                    + " ask for a density.");
        }
        if (statistics.saturation() > SATURATED) {
            return problem("the tanh has saturated, most likely because the learning rate is too high, or because"
                    + " later batches are on a much larger scale than the first. Lower the rate, or shuffle the data.");
        }
        if (statistics.relativeVariance() < ALIKE) {
            return problem("the samples are nearly all alike, so they all get one code. Centre the data, and check"
                    + " that it varies.");
        }
        if (statistics.explainedVariance() < LEAST_EXPLAINED) {
            return problem(
                    "the codes explain only %.0f%% of the variance. Raise the density or lower lambda, centre the data,"
                            + " or train for more epochs.",
                    100 * Math.max(0, statistics.explainedVariance()));
        }
        if (statistics.predictorSnr() < LEAST_SNR) {
            return problem("the predictor hardly follows the optimal codes. Train for more epochs, lower the learning"
                    + " rate, or use fewer units.");
        }
        if (2 * statistics.deadUnits() > statistics.units()) {
            return problem(
                    "%d of its %d units are never active. Use fewer units, a higher density or more data.",
                    statistics.deadUnits(), statistics.units());
        }
        return Optional.empty();
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be one more dependency
    static Optional<String> problem(String format, Object... values) {
        return Optional.of(String.format(Locale.ROOT, format, values));
    }
}
