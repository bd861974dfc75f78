package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatchTest {
    private final Random random = new Random(1);

    private double[] noise(int count, double level) {
        return random.doubles(count, level, level + 1).toArray();
    }

    private static List<Watch.Verdict> watch(AlarmRule rule, double[]... parts) {
        Watch watch = rule.newWatch();
        return Arrays.stream(parts)
                .flatMapToDouble(Arrays::stream)
                .mapToObj(score -> watch.next(score, "a"))
                .toList();
    }

    private static double rate(List<Watch.Verdict> verdicts) {
        return verdicts.stream().filter(Watch.Verdict::alarm).count() / (double) verdicts.size();
    }

    @Test
    void smoothingAndFollowingAgreeWithPlainLoops() {
        AlarmRule rule = AlarmRule.of(0.1).smooth(4).follow(30).calibratedOn(noise(500, 1));
        // Rounding makes ties, which the sorted memory has to survive.
        double[] scores =
                random.doubles(400, 1, 3).map(score -> Math.rint(4 * score) / 4).toArray();
        List<Watch.Verdict> found = watch(rule, scores);
        double[] means = new double[scores.length];
        for (int row = 0; row < scores.length; row++) {
            means[row] = Arrays.stream(scores, Math.max(0, row - 3), row + 1)
                    .average()
                    .orElseThrow();
            assertThat(found.get(row).score()).isCloseTo(means[row], within(1e-12));
            if (row >= 3) {
                double[] past = Arrays.stream(means, Math.max(0, row - 30), row)
                        .sorted()
                        .toArray();
                double quantile = past[past.length - Math.max(1, (past.length + 1) / 10)];
                assertThat(found.get(row).threshold()).isCloseTo(Math.max(rule.threshold(), quantile), within(1e-12));
            }
        }
    }

    @Test
    void smoothingHoldsTheRateFromTheFirstScoreAndShowsASmallLastingFault() {
        AlarmRule plain = AlarmRule.of(0.02).calibratedOn(noise(5000, 1), noise(5000, 1));
        AlarmRule smooth = plain.smooth(10);
        assertThat(rate(watch(smooth, noise(20_000, 1)))).isBetween(0.012, 0.03);
        assertThat(rate(IntStream.range(0, 2000)
                        .mapToObj(log -> watch(smooth, noise(1, 1)).get(0))
                        .toList()))
                .isBetween(0.01, 0.03);
        assertThat(rate(watch(plain, noise(2000, 1.3)))).isLessThan(0.4);
        assertThat(rate(watch(smooth, noise(2000, 1.3)))).isGreaterThan(0.8);
    }

    @Test
    void followingHoldsTheRateOnALogThatHasDrifted() {
        AlarmRule rule = AlarmRule.of(0.01).calibratedOn(noise(1000, 1));
        assertThat(rate(watch(rule, noise(5000, 50)))).isEqualTo(1);
        assertThat(rate(watch(rule.follow(1000), noise(5000, 50)))).isBetween(0.005, 0.02);
        assertThat(watch(rule.follow(100), noise(500, 0)))
                .allSatisfy(verdict -> assertThat(verdict.threshold()).isEqualTo(rule.threshold()));
    }

    @Test
    void aHugeScoreNeitherSpoilsLaterMeansNorHidesTheNextFault() {
        AlarmRule rule = AlarmRule.of(0.01).smooth(10).follow(1000).calibratedOn(noise(1000, 1));
        List<Watch.Verdict> found =
                watch(rule, noise(1000, 1), new double[] {Double.MAX_VALUE}, noise(100, 1), noise(10, 20));
        assertThat(found.get(1000).alarm()).isTrue();
        assertThat(found.get(1010).score()).isBetween(1.0, 2.0);
        assertThat(found.get(1110).alarm()).isTrue();
    }

    @Test
    void alarmsAtMostThirtySamplesApartAreOneIncident() {
        Watch watch = AlarmRule.of(0.5).calibratedOn(new double[] {1}).newWatch();
        watch.next(0, "none");
        assertThat(watch.incident()).isEmpty();
        watch.next(2, "a");
        watch.next(5, "b");
        DoubleStream.generate(() -> 0).limit(29).forEach(score -> watch.next(score, "none"));
        watch.next(3, "b");
        Watch.Incident first = watch.incident().orElseThrow();
        assertThat(List.of(first.number(), first.start(), first.end(), first.peak(), first.blamed()))
                .isEqualTo(List.of(1, 2L, 33L, 5.0, List.of("b", "a")));
        DoubleStream.generate(() -> 0).limit(30).forEach(score -> watch.next(score, "none"));
        assertThat(watch.incident()).isEmpty();
        watch.next(2, "c");
        assertThat(watch.incident().orElseThrow().number()).isEqualTo(2);
    }

    @Test
    void scoresOfUnknownOrderKeepTheirThresholdUnderSmoothingAndSaySo() {
        List<Double> sorted = DoubleStream.of(noise(200, 1)).sorted().boxed().toList();
        AlarmRule released = new AlarmRule.Saved(0.01, sorted, null, null, null).rule();
        assertThat(released.smooth(10).threshold()).isEqualTo(sorted.get(198));
        assertThat(released.smooth(10).warning().orElseThrow()).contains("no 10 healthy scores in a row");
    }

    @Test
    void countsOutOfRangeAreRefused() {
        assertThatThrownBy(() -> AlarmRule.of(0.01).smooth(0)).hasMessageContaining("`smooth(...)` takes from 1");
        assertThatThrownBy(() -> AlarmRule.of(0.01).follow(100_001)).hasMessageContaining("to 100000");
    }
}
