package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.ranking.NaturalRanking;
import org.apache.commons.math3.stat.ranking.TiesStrategy;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.Input;
import org.psd4j.zoo.data.Samples;

/** Compares the outcomes of samples with their labels. Samples without a label are left out. */
final class Evaluation {

    private static final int KINDS_SHOWN = 20;

    private final Samples data;
    private final List<Outcome> outcomes;
    private final int[] rows;
    private final IntPredicate faulty;

    Evaluation(Samples data, List<Outcome> outcomes, String healthyLabel) {
        this.data = data;
        this.outcomes = outcomes;
        rows = IntStream.range(0, data.size())
                .filter(row -> !data.label(row).isEmpty())
                .toArray();
        int[] kinds = data.select(rows).classIndices(List.of(healthyLabel));
        faulty = row -> kinds[Arrays.binarySearch(rows, row)] < 0;
    }

    Report report(AlarmRule rule, Consumer<String> warnings) {
        double[] scores = Arrays.stream(rows)
                .mapToDouble(row -> outcomes.get(row).verdict().score())
                .toArray();
        IntPredicate isFaulty = at -> faulty.test(rows[at]);
        Detection found = Detection.of(scores, rule.threshold(), isFaulty);
        if (found.healthy() == 0 || found.faulty() == 0) {
            warnings.accept("no sample is labelled %s, so there is no AUROC."
                    .formatted(found.healthy() == 0 ? "healthy" : "faulty"));
        }
        double precision = averagePrecision(scores, isFaulty);
        Report report = new Report()
                .value("auroc", found.auroc())
                .value("averagePrecision", precision)
                .value("samples", rows.length)
                .text(
                        "AUROC %.3f and average precision %.3f, where chance gives 0.5 and %.3f.",
                        found.auroc(), precision, (double) found.faulty() / rows.length);
        if (Double.isInfinite(rule.threshold())) {
            return report.text(
                    "There are %d faulty and %d healthy samples. For alarms, give other healthy ones with --calibrate.",
                    found.faulty(), found.healthy());
        }
        double recall = alarmRate(faulty);
        double falseAlarms = alarmRate(faulty.negate());
        report.value("recall", recall)
                .value("falseAlarms", falseAlarms)
                .value("threshold", rule.threshold())
                .text(
                        "Alarms on %.1f%% of %d faulty samples (recall), and on %.2f%% of %d healthy ones"
                                + " (false alarms) where %.3g%% was asked.",
                        100 * recall, found.faulty(), 100 * falseAlarms, found.healthy(), 100 * rule.falseAlarms());
        return data.input() instanceof Input.Image ? withRecallByKind(report) : withEvents(report);
    }

    private double alarmRate(IntPredicate among) {
        return Arrays.stream(rows)
                .filter(among)
                .map(row -> outcomes.get(row).alarm() ? 1 : 0)
                .average()
                .orElse(Double.NaN);
    }

    /** Returns the mean, over faulty samples, of the share of faulty ones among those that score at least as high. */
    static double averagePrecision(double[] scores, IntPredicate faulty) {
        NaturalRanking fromTheTop = new NaturalRanking(TiesStrategy.MAXIMUM);
        int[] faults = IntStream.range(0, scores.length).filter(faulty).toArray();
        if (faults.length == 0) {
            return Double.NaN;
        }
        double[] ranks =
                fromTheTop.rank(Arrays.stream(scores).map(score -> -score).toArray());
        double[] hits = fromTheTop.rank(
                Arrays.stream(faults).mapToDouble(row -> -scores[row]).toArray());
        return IntStream.range(0, faults.length)
                        .mapToDouble(at -> hits[at] / ranks[faults[at]])
                        .sum()
                / faults.length;
    }

    private Report withEvents(Report report) {
        FaultEvents events = FaultEvents.of(rows, data.runs(), outcomes, faulty);
        return report.value("faults", events.faults())
                .value("faultsFound", events.found())
                .value("falseIncidents", events.falseIncidents())
                .value("medianDelay", events.medianDelay())
                .text(
                        "%d of %d faults (runs of faulty samples) are found%s. %d incidents are false.",
                        events.found(),
                        events.faults(),
                        events.found() == 0
                                ? ""
                                : ", after a median of " + Report.fixed(events.medianDelay(), 1) + " samples",
                        events.falseIncidents());
    }

    private Report withRecallByKind(Report report) {
        Map<String, DoubleSummaryStatistics> kinds = Arrays.stream(rows)
                .filter(faulty)
                .boxed()
                .collect(Collectors.groupingBy(
                        data::label,
                        TreeMap::new,
                        Collectors.summarizingDouble(row -> outcomes.get(row).alarm() ? 1 : 0)));
        kinds.forEach((kind, alarms) -> report.value("recall:" + kind, alarms.getAverage()));
        if (kinds.size() > 1 && kinds.size() <= KINDS_SHOWN) {
            Report.Table table = report.table("Kind", "Images", "Recall");
            kinds.forEach((kind, alarms) ->
                    table.row(kind, alarms.getCount(), Report.fixed(100 * alarms.getAverage(), 1) + "%"));
        }
        return report;
    }
}
