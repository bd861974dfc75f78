package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Watch;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.Detection;

/** Smoothing and following on three sets of real logs, beside Mahalanobis's distance under the same alarm rule. */
public final class Monitoring {

    private static final int SMOOTH = 10;
    private static final int FOLLOW = 1000;
    private static final int HEALTHY_PUMP_ROWS = 400;

    /** Mahalanobis's distance does best on these logs with a low floor under its eigenvalues. */
    private static final double FLOOR = 0.001;

    private static final List<String> METHODS = List.of("model", "unsmoothed", "mahalanobis");

    private final Context context;
    private final Map<String, Tally> tallies = new LinkedHashMap<>();

    private Monitoring(Context context) {
        this.context = context;
        METHODS.forEach(method -> tallies.put(method, new Tally()));
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Report.Table table = report.table("Logs", "Score", "Mean AUROC", "False alarms, %", "Faults found");
        int most = context.size(Integer.MAX_VALUE, 2);

        Monitoring servers = new Monitoring(context);
        DataReader timed = new DataReader().ignoreColumns(List.of("timestamp")).warnings(warning -> {});
        for (Path file : data.nab().stream().limit(most).toList()) {
            try (Samples healthy = timed.open(file);
                    Samples later = new DataReader()
                            .ignoreColumns(List.of("timestamp"))
                            .warnings(warning -> {})
                            .labelColumn("anomaly")
                            .open(Datasets.testFile(file))) {
                servers.watch(healthy, List.of(later));
            }
        }
        servers.report("nab", report, table);

        Monitoring pumps = new Monitoring(context);
        for (Path file : data.skab().stream().limit(most).toList()) {
            try (Samples log = PumpLogs.reader().open(file)) {
                pumps.watch(
                        log.filter(row -> row < HEALTHY_PUMP_ROWS),
                        List.of(log.filter(row -> row >= HEALTHY_PUMP_ROWS)));
            }
        }
        pumps.report("skab", report, table);

        Monitoring plant = new Monitoring(context);
        List<Samples> runs = new ArrayList<>();
        try (Samples healthy = new DataReader().open(data.healthyTep())) {
            for (Path file : data.tep().stream().limit(most).toList()) {
                runs.add(new DataReader()
                        .labelColumn("fault")
                        .warnings(warning -> {})
                        .open(file));
            }
            plant.watch(healthy, runs);
        } finally {
            runs.forEach(Samples::close);
        }
        plant.report("tep", report, table);
    }

    private void watch(Samples healthy, List<Samples> logs) {
        AnomalyScorer smoothed = AnomalyScorer.of(OutlierTables.training(context)
                .smooth(SMOOTH)
                .follow(FOLLOW)
                .run(healthy)
                .model());
        AnomalyScorer plain = OutlierTables.train(context, healthy);

        // The control's threshold comes from the first quarter, which it is not fitted to. Its AUROC uses every row.
        int heldOut = healthy.size() / 4;
        Distances most = new Distances(healthy.filter(row -> row >= heldOut));
        Distances all = new Distances(healthy);
        AlarmRule rule = smoothed.rule().calibratedOn(squares(most, healthy.filter(row -> row < heldOut)));
        for (Samples log : logs) {
            int[] kinds = log.classIndices(List.of("0"));
            IntPredicate faulty = row -> kinds[row] < 0;
            double[] scores = Anomalies.scores(smoothed, log);
            tally("model").add(smoothed.rule(), scores, scores, faulty);
            scores = Anomalies.scores(plain, log);
            tally("unsmoothed").add(plain.rule(), scores, scores, faulty);
            tally("mahalanobis").add(rule, squares(most, log), squares(all, log), faulty);
        }
    }

    private static double[] squares(Distances distances, Samples rows) {
        return Arrays.stream(distances.mahalanobis(rows.readAll(), FLOOR))
                .map(distance -> distance * distance)
                .toArray();
    }

    private Tally tally(String method) {
        return Objects.requireNonNull(tallies.get(method));
    }

    private void report(String logs, Report report, Report.Table table) {
        context.say("Watched %s", logs);
        tallies.forEach((method, tally) -> {
            String key = logs + ":" + method;
            report.value(key + ":auroc", tally.aurocs.getAverage())
                    .value(key + ":falseAlarms", tally.falseAlarms.getAverage())
                    .value(key + ":faultsFound", tally.faults.getSum());
            table.row(
                    logs,
                    method,
                    Report.fixed(tally.aurocs.getAverage(), 3),
                    Report.fixed(100 * tally.falseAlarms.getAverage(), 1),
                    tally.faults.getSum() + " of " + tally.faults.getCount());
        });
    }

    /** One method's results: an AUROC for each log with faults, and a 1 or a 0 for each healthy row and each fault. */
    private static final class Tally {
        final DoubleSummaryStatistics aurocs = new DoubleSummaryStatistics();
        final IntSummaryStatistics falseAlarms = new IntSummaryStatistics();
        final IntSummaryStatistics faults = new IntSummaryStatistics();

        void add(AlarmRule rule, double[] forAlarms, double[] forRanking, IntPredicate faulty) {
            Watch watch = rule.newWatch();
            boolean found = false;
            for (int row = 0; row < forAlarms.length; row++) {
                boolean alarm = watch.next(forAlarms[row], "").alarm();
                found = faulty.test(row) && (found || alarm);
                if (!faulty.test(row)) {
                    falseAlarms.accept(alarm ? 1 : 0);
                } else if (row + 1 == forAlarms.length || !faulty.test(row + 1)) {
                    faults.accept(found ? 1 : 0);
                }
            }
            Watch ranking = rule.newWatch();
            double[] means = Arrays.stream(forRanking)
                    .map(score -> ranking.next(score, "").score())
                    .toArray();
            Detection detection = Detection.of(means, rule.threshold(), faulty);
            if (detection.faulty() > 0) {
                aurocs.accept(detection.auroc());
            }
        }
    }
}
