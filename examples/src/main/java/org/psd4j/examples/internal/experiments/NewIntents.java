package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Anomalies;
import org.psd4j.zoo.job.Detection;

/** The anomaly architecture's defaults on sentence embeddings: telling questions of intents that it has not seen. */
public final class NewIntents {

    /** One in this many of the intents, in alphabetical order, is withheld. */
    private static final int WITHHELD = 5;

    private NewIntents() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        try (Samples train = data.labelledIntents("train");
                Samples test = data.labelledIntents("test")) {
            List<String> intents = train.classNames().stream().sorted().toList();
            List<String> known = IntStream.range(0, intents.size())
                    .filter(at -> at % WITHHELD != 0)
                    .mapToObj(intents::get)
                    .toList();
            int[] trained = train.classIndices(known);
            int[] tested = test.classIndices(known);
            int most = context.size(Integer.MAX_VALUE, 1000);
            Samples healthy = train.filter(row -> trained[row] >= 0 && row < most);
            AnomalyScorer scorer = OutlierTables.train(context, healthy);
            Distances controls = new Distances(healthy);
            Map<String, double[]> scores = new LinkedHashMap<>();
            scores.put("auroc", Anomalies.scores(scorer, test));
            scores.put("nearestAuroc", controls.toNeighbours(test.readAll(), 1));
            scores.put("mahalanobisAuroc", controls.mahalanobis(test.readAll(), OutlierTables.FLOOR));
            Report.Table table =
                    report.table("%d of %d intents known".formatted(known.size(), intents.size()), "Value");
            scores.forEach((key, values) -> {
                double auroc = Detection.of(values, scorer.threshold(), row -> tested[row] < 0)
                        .auroc();
                report.value(key, auroc);
                table.row(key, Report.fixed(auroc, 3));
            });
        }
    }
}
