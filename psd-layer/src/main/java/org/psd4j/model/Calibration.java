package org.psd4j.model;

import java.util.Arrays;
import java.util.List;

/**
 * The {@code alarms} key of a model file: the rate of false alarms asked for, and healthy samples' scores in rising
 * order. A new sample like those n exceeds the k-th largest with probability k / (n + 1), whatever their distribution.
 */
record Calibration(double falseAlarms, List<Double> healthyScores) {
    /** Keeps a product such as 0.29 × 100 from falling just short of its whole number. */
    private static final double ROUNDING = 1e-9;

    Calibration {
        samplesNeeded(falseAlarms);
        if (!healthyScores.stream().allMatch(Double::isFinite)) {
            throw new IllegalArgumentException("A healthy sample's score is not finite.");
        }
        healthyScores = healthyScores.stream().sorted().toList();
    }

    static Calibration of(double falseAlarms, double[] healthyScores) {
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

    /** With too few scores for the rate this is the largest, and with none it is infinite. */
    double threshold() {
        int count = healthyScores.size();
        int rank = (int) (falseAlarms * (count + 1) + ROUNDING);
        return count == 0 ? Double.POSITIVE_INFINITY : healthyScores.get(count - Math.min(count, Math.max(1, rank)));
    }
}
