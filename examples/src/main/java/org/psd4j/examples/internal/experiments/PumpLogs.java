package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.Detection;

/** The anomaly architecture's defaults on SKAB's pump logs: finding their faults, and blaming planted ones. */
public final class PumpLogs {
    private static final int HEALTHY_ROWS = 400;
    private static final int WINDOW = 10;
    private static final double FAULT_DEVIATIONS = 5;

    private PumpLogs() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        List<Path> logs =
                data.skab().stream().limit(context.size(Integer.MAX_VALUE, 2)).toList();
        Map<String, Double> sums = new LinkedHashMap<>();
        for (Path log : logs) {
            context.say("%s", data.root().relativize(log));
            try (Samples windows = reader().window(WINDOW).open(log);
                    Samples rows = reader().open(log)) {
                detect(context, windows, sums);
                blame(context, rows, sums);
            }
        }
        Report.Table table = report.table("Mean of %d logs".formatted(logs.size()), "Value");
        sums.forEach((key, sum) -> {
            report.value(key, sum / logs.size());
            table.row(key, Report.fixed(sum / logs.size(), 3));
        });
    }

    static DataReader reader() {
        return new DataReader()
                .labelColumn("anomaly")
                .ignoreColumns(List.of("datetime", "changepoint"))
                .warnings(warning -> {});
    }

    /** Trains on the windows within the first rows, and scores every later row. */
    private static void detect(Context context, Samples windows, Map<String, Double> sums) {
        Samples healthy = windows.filter(window -> window + WINDOW <= HEALTHY_ROWS);
        Samples later = windows.filter(window -> window + WINDOW > HEALTHY_ROWS);
        AnomalyScorer scorer = OutlierTables.train(context, healthy);
        Distances controls = new Distances(healthy);
        INDArray test = later.readAll();
        Detection found = OutlierTables.detection(Anomalies.scores(scorer, later), scorer, later);
        double[] neighbours = controls.toNeighbours(test, Distances.NEIGHBOURS);
        double[] mahalanobis = controls.mahalanobis(test, OutlierTables.FLOOR);
        sums.merge("auroc", found.auroc(), Double::sum);
        sums.merge(
                "neighboursAuroc",
                OutlierTables.detection(neighbours, scorer, later).auroc(),
                Double::sum);
        sums.merge(
                "mahalanobisAuroc",
                OutlierTables.detection(mahalanobis, scorer, later).auroc(),
                Double::sum);
        sums.merge("recall", found.recall(), Double::sum);
        sums.merge("falseAlarms", found.falseAlarms(), Double::sum);
    }

    /** Trains on three in four of the first rows, and moves one sensor up or down in each of the others. */
    private static void blame(Context context, Samples rows, Map<String, Double> sums) {
        Samples healthy = rows.filter(row -> row < HEALTHY_ROWS && row % 4 != 0);
        double[][] faulty =
                rows.filter(row -> row < HEALTHY_ROWS && row % 4 == 0).readAll().toDoubleMatrix();
        double[] deviations = healthy.readAll().std(0).toDoubleVector();
        Random random = new Random(context.seed());
        int[] sensors = random.ints(faulty.length, 0, deviations.length).toArray();
        for (int row = 0; row < faulty.length; row++) {
            faulty[row][sensors[row]] += (random.nextBoolean() ? 1 : -1) * FAULT_DEVIATIONS * deviations[sensors[row]];
        }
        List<String> names = rows.columns().orElseThrow().features();
        int[] blamed = OutlierTables.train(context, healthy).score(Nd4j.createFromArray(faulty)).stream()
                .mapToInt(result -> names.indexOf(result.blame()))
                .toArray();
        int[] control = new Distances(healthy).mahalanobisBlame(Nd4j.createFromArray(faulty), OutlierTables.FLOOR);
        sums.merge("blame", agreement(blamed, sensors), Double::sum);
        sums.merge("mahalanobisBlame", agreement(control, sensors), Double::sum);
    }

    private static double agreement(int[] found, int[] truth) {
        return (double) IntStream.range(0, truth.length)
                        .filter(row -> found[row] == truth[row])
                        .count()
                / truth.length;
    }
}
