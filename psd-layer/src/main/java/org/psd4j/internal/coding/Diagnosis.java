package org.psd4j.internal.coding;

import java.util.Locale;
import java.util.Optional;

/** The ways in which pretraining goes wrong while its loss stays finite. */
public final class Diagnosis {
    /** Beyond this mean of tanh², the tanh's mean slope is under a tenth. */
    private static final double SATURATED = 0.9;

    private Diagnosis() {}

    /** Says what is wrong with the batches behind these statistics, and the likely cause. */
    public static Optional<String> of(Statistics statistics, double lambda) {
        if (statistics.informativeRows() == 0) {
            return Optional.of(
                    "every sample is zero, so there is nothing to learn. Check the data and the layers below.");
        }
        if (statistics.density() == 0) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "all codes are zero, most likely because lambda (%.4g) is too large for this data."
                            + " Lower it, or use density(...).",
                    lambda));
        }
        if (statistics.saturation() > SATURATED) {
            return Optional.of("the tanh has saturated, most likely because the learning rate is too high, or because"
                    + " later batches are on a much larger scale than the first. Lower the rate, or shuffle the data.");
        }
        return Optional.empty();
    }
}
