package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.Detection;
import org.psd4j.zoo.job.Training;

/** The anomaly architecture's defaults on the ODDS tables: how it ranks outliers, and whether its rate holds. */
public final class OutlierTables {
    /** The floor under the eigenvalues that suits the Mahalanobis control best on these tables. */
    static final double FLOOR = 0.1;

    private OutlierTables() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        List<Path> files =
                data.odds().stream().limit(context.size(Integer.MAX_VALUE, 2)).toList();
        Report.Table table = report.table("Table", "AUROC", "Fifth neighbour", "Mahalanobis", "False alarms, %");
        double[] means = new double[3];
        double falseAlarms = 0;
        int healthyRows = 0;
        for (Path file : files) {
            String name = String.valueOf(file.getFileName()).replace("-train.csv", "");
            context.say("%s", name);
            try (Samples healthy = new DataReader().open(file);
                    Samples test = new DataReader().labelColumn("outlier").open(Datasets.testFile(file))) {
                AnomalyScorer scorer = train(context, healthy);
                Distances controls = new Distances(healthy);
                INDArray rows = test.readAll();
                Detection found = detection(Anomalies.scores(scorer, test), scorer, test);
                double[] aurocs = {
                    found.auroc(),
                    detection(controls.toNeighbours(rows, Distances.NEIGHBOURS), scorer, test)
                            .auroc(),
                    detection(controls.mahalanobis(rows, FLOOR), scorer, test).auroc()
                };
                IntStream.range(0, means.length).forEach(method -> means[method] += aurocs[method] / files.size());
                falseAlarms += found.falseAlarms() * found.healthy();
                healthyRows += found.healthy();
                row(table, name, aurocs, found.falseAlarms());
            }
        }
        row(table, "Mean; pooled", means, falseAlarms / healthyRows);
        report.value("auroc", means[0])
                .value("neighboursAuroc", means[1])
                .value("mahalanobisAuroc", means[2])
                .value("falseAlarms", falseAlarms / healthyRows);
    }

    /** Does what {@code psd train --arch anomaly} does. */
    static AnomalyScorer train(Context context, Samples healthy) {
        return AnomalyScorer.of(training(context).run(healthy).model());
    }

    static Training training(Context context) {
        Training training = new Training().architecture(Architecture.ANOMALY).seed(context.seed());
        return context.quick() ? training.epochs(1) : training;
    }

    static Detection detection(double[] scores, AnomalyScorer scorer, Samples test) {
        int[] kinds = test.classIndices(List.of("0"));
        return Detection.of(scores, scorer.threshold(), row -> kinds[row] < 0);
    }

    private static void row(Report.Table table, String name, double[] aurocs, double falseAlarms) {
        table.row(
                name,
                Report.fixed(aurocs[0], 3),
                Report.fixed(aurocs[1], 3),
                Report.fixed(aurocs[2], 3),
                Report.fixed(100 * falseAlarms, 2));
    }
}
