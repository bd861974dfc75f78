package org.psd4j.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonInclude;

/**
 * Says when scores raise an alarm: how many are averaged, and how the threshold is set and moves. It serves any score
 * that is not negative, and is immutable. A {@link Watch} applies it to one machine's scores in turn.
 *
 * <pre>{@code
 * Watch watch = AlarmRule.of(0.01).smooth(10).follow(1000).calibratedOn(healthyScores).newWatch();
 * }</pre>
 */
public final class AlarmRule {
    /** A watch takes time in proportion to its memory for each score, so that memory is limited. */
    private static final int MOST_SCORES = 100_000;

    private final double falseAlarms;
    private final double[][] stretches;
    private final int smooth;
    private final int follow;
    private final Calibration calibration;

    /** The thresholds for means of 1, 2, 4, … scores, which a watch uses until it has {@code smooth} of them. */
    private final double[] earlyThresholds;

    /**
     * The {@code alarms} key of a model file.
     *
     * @param stretches the lengths of the stretches of healthy scores, or null if their order is unknown
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Saved(
            double falseAlarms,
            List<Double> healthyScores,
            @Nullable List<Integer> stretches,
            @Nullable Integer smooth,
            @Nullable Integer follow) {

        boolean needsThirdVersion() {
            return stretches != null || smooth != null || follow != null;
        }

        AlarmRule rule() {
            List<double[]> cut = new ArrayList<>();
            for (int from = 0; from < healthyScores.size(); from += cut.get(cut.size() - 1).length) {
                int length = stretches == null ? 1 : stretches.get(cut.size());
                cut.add(healthyScores.subList(from, from + length).stream()
                        .mapToDouble(score -> score)
                        .toArray());
            }
            return new AlarmRule(
                    falseAlarms,
                    cut.toArray(double[][]::new),
                    smooth == null ? 1 : smooth,
                    follow == null ? 0 : follow);
        }
    }

    private AlarmRule(double falseAlarms, double[][] stretches, int smooth, int follow) {
        this.falseAlarms = falseAlarms;
        this.stretches = stretches;
        this.smooth = within("smooth", smooth, 1);
        this.follow = within("follow", follow, 0);
        calibration = calibration(smooth);
        earlyThresholds = IntStream.iterate(1, count -> count < smooth, count -> 2 * count)
                .mapToDouble(count -> Math.max(threshold(), calibration(count).threshold()))
                .toArray();
    }

    private static int within(String setting, int count, int least) {
        if (count < least || count > MOST_SCORES) {
            throw new IllegalArgumentException(
                    "`%s(...)` takes from %d to %d scores, but got %d.".formatted(setting, least, MOST_SCORES, count));
        }
        return count;
    }

    /** A stretch that is shorter than the count gives means of as many scores as it has. */
    private Calibration calibration(int count) {
        DoubleStream means = Arrays.stream(stretches).flatMapToDouble(scores -> {
            int length = Math.min(count, scores.length);
            return IntStream.rangeClosed(length, scores.length).mapToDouble(end -> mean(scores, end - length, end));
        });
        return Calibration.of(falseAlarms, means.toArray());
    }

    /** Dividing each score first keeps the sum of huge ones finite. */
    static double mean(double[] scores, int from, int to) {
        double mean = 0;
        for (int i = from; i < to; i++) {
            mean += scores[i] / (to - from);
        }
        return mean;
    }

    /**
     * Starts a rule that neither smooths nor follows, and raises no alarm until it is {@link #calibratedOn calibrated}.
     *
     * @param falseAlarms the share of healthy samples that may raise an alarm
     * @return the rule
     * @throws IllegalArgumentException unless the rate is above 0 and below 1
     */
    public static AlarmRule of(double falseAlarms) {
        return new AlarmRule(falseAlarms, new double[0][], 1, 0);
    }

    /**
     * Moves the threshold.
     *
     * @return a rule that raises alarms on this share of healthy samples
     * @throws IllegalArgumentException unless the rate is above 0 and below 1
     */
    public AlarmRule falseAlarms(double rate) {
        return new AlarmRule(rate, stretches, smooth, follow);
    }

    /** {@return the share of healthy samples that was asked to raise an alarm} */
    public double falseAlarms() {
        return falseAlarms;
    }

    /**
     * Takes the threshold from the scores of healthy samples that training has not seen.
     *
     * @param healthyStretches each holds the scores of samples that follow one another in time
     * @return a rule with that threshold
     * @throws IllegalArgumentException if a score is not finite
     */
    public AlarmRule calibratedOn(double[]... healthyStretches) {
        double[][] copies = Arrays.stream(healthyStretches)
                .filter(scores -> scores.length > 0)
                .map(double[]::clone)
                .toArray(double[][]::new);
        return new AlarmRule(falseAlarms, copies, smooth, follow);
    }

    /**
     * Averages the latest scores, which shows a small fault that lasts, and dilutes one that does not. The threshold
     * then comes from like means of the healthy scores.
     *
     * @param scores how many to average; 1 for none
     * @return a rule that does so
     * @throws IllegalArgumentException unless the count is from 1 to 100,000
     */
    public AlarmRule smooth(int scores) {
        return new AlarmRule(falseAlarms, stretches, scores, follow);
    }

    /** {@return how many scores are averaged} */
    public int smooth() {
        return smooth;
    }

    /**
     * Raises the threshold to the one that the latest scores would give, if they were all healthy. That keeps the rate
     * of false alarms on a machine that drifts. The price is that a lasting fault becomes normal.
     *
     * @param scores how many to follow; 0 for none
     * @return a rule that does so
     * @throws IllegalArgumentException unless the count is from 0 to 100,000
     */
    public AlarmRule follow(int scores) {
        return new AlarmRule(falseAlarms, stretches, smooth, scores);
    }

    /** {@return how many scores the threshold follows, or 0} */
    public int follow() {
        return follow;
    }

    /** {@return the calibrated threshold for the averaged scores, below which following never takes it} */
    public double threshold() {
        return calibration.threshold();
    }

    /** Returns the calibrated threshold for a mean of this many scores. A mean of fewer varies more. */
    double threshold(int count) {
        return count >= smooth ? threshold() : earlyThresholds[Integer.SIZE - 1 - Integer.numberOfLeadingZeros(count)];
    }

    /** {@return a warning, if the healthy scores cannot hold the rate of false alarms} */
    public Optional<String> warning() {
        if (smooth > 1 && stretches.length > 0 && Arrays.stream(stretches).allMatch(scores -> scores.length < smooth)) {
            return Optional.of(("The model knows of no %d healthy scores in a row, so its threshold is too high for"
                            + " their mean. Give a healthy log with `calibrate(...)`, or train again.")
                    .formatted(smooth));
        }
        return calibration.warning();
    }

    /** {@return a watch that has seen no score yet} */
    public Watch newWatch() {
        return new Watch(this);
    }

    Saved saved() {
        List<Integer> lengths =
                Arrays.stream(stretches).map(scores -> scores.length).toList();
        return new Saved(
                falseAlarms,
                Arrays.stream(stretches).flatMapToDouble(Arrays::stream).boxed().toList(),
                lengths.stream().allMatch(length -> length == 1) ? null : lengths,
                smooth == 1 ? null : smooth,
                follow == 0 ? null : follow);
    }
}
