package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.solver.SparseSolver;

/** Table 1: how closely the predictor, the optimal codes and a separate regressor follow feature-sign's exact codes. */
public final class Snr {
    private static final double[] LAMBDAS = {1.3, 1.4, 1.5, 1.7, 2};

    private Snr() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        NaturalPatches patches = NaturalPatches.draw(context, data);
        PsdCoder joint = patches.sparseEnough(LAMBDAS, UnaryOperator.identity());

        context.say("Fitting a separate regressor to the exact codes");
        MultiLayerNetwork separate = patches.network(joint.lambda(), UnaryOperator.identity());
        context.pretrainer(NaturalPatches.EPOCHS)
                .predictorOnly(joint.dictionary())
                .build()
                .pretrain(separate, context.batches(patches.train()));

        INDArray test = patches.test();
        INDArray exact = joint.exactCodes(test, SparseSolver.featureSign());
        INDArray optimal = joint.optimalCodes(test);
        INDArray predicted = joint.predictCodes(test);
        Report.Table table = report.table("Signal / approximation", "Paper, dB", "psd4j, dB");
        for (Row row : List.of(
                new Row("optimalVsPredictor", "PSD optimal / PSD predictor", 8.6, Measures.snr(optimal, predicted)),
                new Row("exactVsOptimal", "Feature-sign / PSD optimal", 5.2, Measures.snr(exact, optimal)),
                new Row("exactVsPredictor", "Feature-sign / PSD predictor", 3.1, Measures.snr(exact, predicted)),
                new Row(
                        "exactVsRegressor",
                        "Feature-sign / regressor",
                        3.2,
                        Measures.snr(exact, PsdCoder.of(separate, 0).predictCodes(test))))) {
            table.row(row.label(), row.paper(), row.measured());
            report.value(row.key(), row.measured());
        }
        report.value("exactDensity", Measures.density(exact))
                .value("lambda", joint.lambda())
                .text(
                        "At lambda = %s, %.1f%% of the exact codes are non-zero.",
                        joint.lambda(), 100 * Measures.density(exact));
    }

    private record Row(String key, String label, double paper, double measured) {}
}
