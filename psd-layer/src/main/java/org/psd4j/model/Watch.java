package org.psd4j.model;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies an {@link AlarmRule} to one machine's scores, in their order, and joins nearby alarms into incidents. It uses
 * past scores alone and constant memory. One thread may use it at a time.
 */
public final class Watch {
    /** An alarm joins the incident of the one before it, if it comes at most this many samples later. */
    private static final int INCIDENT_GAP = 30;

    /** The threshold follows a score as if it were at most this many thresholds, so one glitch cannot blind it. */
    private static final double GREATEST_RISE = 4;

    private final AlarmRule rule;

    /** The last {@code smooth} scores. Sample n is at n modulo the length, as in {@link #followed}. */
    private final double[] recent;

    private final double[] followed;

    /** The filled part of {@link #followed}, in rising order. */
    private final double[] sorted;

    private long samples;
    private @Nullable Incident latest;

    /**
     * What the rule makes of one score.
     *
     * @param score the mean of the latest scores
     * @param threshold the threshold at this sample
     */
    public record Verdict(double score, double threshold) {
        /** {@return whether the score is above the threshold} */
        public boolean alarm() {
            return score > threshold;
        }
    }

    /**
     * Alarms that lie close together.
     *
     * @param number its place among the watch's incidents, from 1
     * @param start the sample of its first alarm, counted from 1
     * @param end the sample of its latest alarm
     * @param peak its highest score
     * @param alarms how many of its alarms blamed each column, in the order of their first alarms
     */
    public record Incident(int number, long start, long end, double peak, Map<String, Integer> alarms) {
        /** {@return the blamed columns, with the most often blamed first} */
        public List<String> blamed() {
            return alarms.entrySet().stream()
                    .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                    .map(Map.Entry::getKey)
                    .toList();
        }
    }

    /** All that a watch remembers. */
    record State(
            long samples,
            double[] recent,
            double[] followed,
            @Nullable Incident latest) {}

    Watch(AlarmRule rule) {
        this(rule, new State(0, new double[rule.smooth()], new double[rule.follow()], null));
    }

    Watch(AlarmRule rule, State state) {
        this.rule = rule;
        samples = state.samples();
        recent = state.recent();
        followed = state.followed();
        latest = state.latest();
        sorted = followed.clone();
        Arrays.sort(sorted, 0, filled(sorted));
    }

    State state() {
        return new State(samples, recent.clone(), followed.clone(), latest);
    }

    private int filled(double[] ring) {
        return (int) Math.min(samples, ring.length);
    }

    /**
     * Judges the next sample.
     *
     * @param blame the column that best accounts for its score
     * @return its averaged score, and the threshold that the samples before it have left
     * @throws IllegalArgumentException if the score is NaN; the watch is then as it was
     */
    public Verdict next(double score, String blame) {
        if (Double.isNaN(score)) {
            throw new IllegalArgumentException("A score must be a number, but got NaN.");
        }
        recent[(int) (samples % recent.length)] = score;
        int averaged = (int) Math.min(samples + 1, recent.length);
        int past = filled(sorted);
        double following = past == 0 ? 0 : sorted[Calibration.thresholdIndex(rule.falseAlarms(), past)];
        Verdict verdict =
                new Verdict(AlarmRule.mean(recent, 0, averaged), Math.max(rule.threshold(averaged), following));
        if (followed.length > 0) {
            remember(Math.min(verdict.score(), GREATEST_RISE * verdict.threshold()));
        }
        samples++;
        if (verdict.alarm()) {
            join(verdict.score(), blame);
        }
        return verdict;
    }

    private void remember(double score) {
        int slot = (int) (samples % followed.length);
        int count = filled(sorted);
        if (count == sorted.length) {
            int oldest = Arrays.binarySearch(sorted, followed[slot]);
            System.arraycopy(sorted, oldest + 1, sorted, oldest, --count - oldest);
        }
        int found = Arrays.binarySearch(sorted, 0, count, score);
        int place = found < 0 ? -found - 1 : found;
        System.arraycopy(sorted, place, sorted, place + 1, count - place);
        sorted[place] = score;
        followed[slot] = score;
    }

    private void join(double score, String blame) {
        Incident open = latest != null && samples - latest.end() <= INCIDENT_GAP
                ? latest
                : new Incident(latest == null ? 1 : latest.number() + 1, samples, samples, score, Map.of());
        Map<String, Integer> alarms = new LinkedHashMap<>(open.alarms());
        alarms.merge(blame, 1, Integer::sum);
        latest = new Incident(
                open.number(),
                open.start(),
                samples,
                Math.max(open.peak(), score),
                Collections.unmodifiableMap(alarms));
    }

    /** {@return the incident that an alarm on the next sample would join, or nothing if it would start a new one} */
    public Optional<Incident> incident() {
        return Optional.ofNullable(latest).filter(incident -> samples - incident.end() < INCIDENT_GAP);
    }
}
