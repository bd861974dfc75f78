package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A threshold for alarms, from healthy samples' scores. A new sample like those n exceeds the k-th largest with
 * probability k / (n + 1), whatever their distribution.
 *
 * @param falseAlarms the share of healthy samples that may raise an alarm
 * @param healthyScores kept in rising order
 */
public record Calibration(double falseAlarms, List<Double> healthyScores) {
    /** Keeps a product such as 0.29 × 100 from falling just short of its whole number. */
    private static final double ROUNDING = 1e-9;

    /** Refuses a rate that is not between 0 and 1, and scores that are not finite. */
    public Calibration {
        samplesNeeded(falseAlarms);
        if (!healthyScores.stream().allMatch(Double::isFinite)) {
            throw new IllegalArgumentException("A healthy sample's score is not finite.");
        }
        healthyScores = healthyScores.stream().sorted().toList();
    }

    /** {@return the calibration for these scores, in any order} */
    public static Calibration of(double falseAlarms, double[] healthyScores) {
        return new Calibration(falseAlarms, Arrays.stream(healthyScores).boxed().toList());
    }

    static long samplesNeeded(double falseAlarms) {
        if (!(falseAlarms > 0 && falseAlarms < 1)) {
            throw new IllegalArgumentException(
                    "`falseAlarms(...)` must be above 0 and below 1, such as 0.01 for 1%, but got " + falseAlarms
                            + ".");
        }
        return Math.max(1, (long) Math.ceil(1 / falseAlarms - ROUNDING) - 1);
    }

    /** {@return a warning, if there are too few scores for the threshold to hold the rate} */
    public Optional<String> warning() {
        int count = healthyScores.size();
        long needed = samplesNeeded(falseAlarms);
        return count >= needed
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT,
                        "%d healthy samples are too few to hold false alarms to %.3g%%, which takes %d. The threshold"
                                + " is their highest score, so expect about %.3g%%. Give more with `calibrate(...)`.",
                        count,
                        100 * falseAlarms,
                        needed,
                        100.0 / (count + 1)));
    }

    /** {@return the score above which to raise an alarm} With too few scores it is the largest; with none, infinite. */
    public double threshold() {
        return healthyScores.isEmpty()
                ? Double.POSITIVE_INFINITY
                : healthyScores.get(thresholdIndex(falseAlarms, healthyScores.size()));
    }

    /** Returns the threshold's place among this many scores in rising order. */
    static int thresholdIndex(double falseAlarms, int count) {
        int rank = (int) (falseAlarms * (count + 1) + ROUNDING);
        return count - Math.min(count, Math.max(1, rank));
    }
}
