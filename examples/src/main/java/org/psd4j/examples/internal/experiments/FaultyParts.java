package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.DefectStatistics;
import org.psd4j.zoo.job.Detection;
import org.psd4j.zoo.job.Scoring;

/** The defect model's defaults on photographs of parts, beside random filters and the statistics of single pixels. */
public final class FaultyParts {

    private static final double LEAST_VARIANCE = 1e-4;
    private static final int SQUARE = 5;

    private FaultyParts() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Report.Table table = report.table("Part", "AUROC", "Random filters", "Pixels", "Recall, %", "False alarms, %");
        for (Path part : data.defects()) {
            String name = String.valueOf(part.getFileName());
            context.say("%s", name);
            int most = context.size(Integer.MAX_VALUE, 12);
            try (Samples good = new DataReader().forAnomalies(true).open(part.resolve("good"))) {
                Samples healthy = good.filter(image -> image < most);
                PsdModel model = OutlierTables.training(context).run(healthy).model();
                try (Samples test = new DataReader().like(model).open(part.resolve("test"))) {
                    Map<String, Object> found = evaluate(model, test);
                    double[] figures = {
                        (double) found.getOrDefault("auroc", Double.NaN),
                        (double) evaluate(
                                        DefectStatistics.refit(RandomFilters.of(model, context.seed()), healthy), test)
                                .getOrDefault("auroc", Double.NaN),
                        pixelAuroc(healthy, test),
                        (double) found.getOrDefault("recall", Double.NaN),
                        (double) found.getOrDefault("falseAlarms", Double.NaN)
                    };
                    report.value(name + ":auroc", figures[0])
                            .value(name + ":randomAuroc", figures[1])
                            .value(name + ":pixelAuroc", figures[2])
                            .value(name + ":recall", figures[3])
                            .value(name + ":falseAlarms", figures[4]);
                    table.row(
                            name,
                            Report.fixed(figures[0], 3),
                            Report.fixed(figures[1], 3),
                            Report.fixed(figures[2], 3),
                            Report.fixed(100 * figures[3], 1),
                            Report.fixed(100 * figures[4], 1));
                }
            }
        }
    }

    private static Map<String, Object> evaluate(PsdModel model, Samples test) {
        return new Scoring(model).warnings(warning -> {}).evaluate(test, "good").values();
    }

    /** Squares each pixel's z-score, and reports the better of an image's mean and its highest mean over a square. */
    private static double pixelAuroc(Samples healthy, Samples test) {
        INDArray known = healthy.flattened().readAll();
        INDArray squares = test.flattened().readAll().subRowVector(known.mean(0));
        squares.muli(squares).diviRowVector(known.var(0).addi(LEAST_VARIANCE));
        int[] shape = test.shape();
        INDArray local = Nd4j.cnn()
                .avgPooling2d(
                        squares.reshape('c', -1, shape[0], shape[1], shape[2]),
                        Pooling2DConfig.builder().kH(SQUARE).kW(SQUARE).build());
        int[] kinds = test.classIndices(List.of("good"));
        return Stream.of(squares.mean(1), local.mean(1).max(1, 2))
                .mapToDouble(scores -> Detection.of(scores.toDoubleVector(), 0, image -> kinds[image] < 0)
                        .auroc())
                .max()
                .orElseThrow();
    }
}
