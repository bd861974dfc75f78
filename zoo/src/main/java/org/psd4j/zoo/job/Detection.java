package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.ranking.NaturalRanking;
import org.psd4j.zoo.data.Samples;

/**
 * How well scores and their threshold tell faulty samples from healthy ones. A figure is NaN if it needs a kind of
 * sample that is absent.
 *
 * @param auroc the chance that a faulty sample scores above a healthy one, with ties counting half
 * @param recall the share of faulty samples that raise an alarm
 * @param falseAlarms the share of healthy samples that do
 * @param healthy the number of healthy samples
 * @param faulty the number of faulty ones
 */
public record Detection(double auroc, double recall, double falseAlarms, int healthy, int faulty) {
    private static final Set<String> HEALTHY_LABELS = Set.of("0", "0.0", "false", "normal", "healthy", "ok", "good");
    private static final int LABELS_SHOWN = 10;

    /** {@return the figures for one score a sample, given a test of whether a sample is faulty} */
    public static Detection of(double[] scores, double threshold, IntPredicate isFaulty) {
        int[] faulty = IntStream.range(0, scores.length).filter(isFaulty).toArray();
        int healthy = scores.length - faulty.length;
        double[] ranks = new NaturalRanking().rank(scores);
        double rankSum = Arrays.stream(faulty).mapToDouble(row -> ranks[row]).sum();
        double alarms = (double)
                Arrays.stream(scores).filter(score -> score > threshold).count();
        double hits = (double)
                Arrays.stream(faulty).filter(row -> scores[row] > threshold).count();
        return new Detection(
                (rankSum / faulty.length - (faulty.length + 1) / 2.0) / healthy,
                hits / faulty.length,
                (alarms - hits) / healthy,
                healthy,
                faulty.length);
    }

    /**
     * Finds the label of healthy samples.
     *
     * @return the one label that is 0, false, normal, healthy, ok or good, in any case
     * @throws IllegalStateException if there is none, or more than one
     */
    public static String healthyLabel(Samples data) {
        List<String> labels = data.classNames();
        List<String> found = labels.stream()
                .filter(label -> HEALTHY_LABELS.contains(label.toLowerCase(Locale.ROOT)))
                .toList();
        if (found.size() != 1) {
            throw new IllegalStateException("It is not clear which of the labels %s means healthy."
                    .formatted(labels.stream().limit(LABELS_SHOWN).toList()));
        }
        return found.get(0);
    }
}
