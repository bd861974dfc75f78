package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.data.Samples;

/** Table 1: how closely the predictor, the optimal codes and a separate regressor follow feature-sign's exact codes. */
public final class Snr {
    private static final int SIDE = 9;
    private static final int EPOCHS = 4;
    /** The paper gives no λ, and SNR rises as λ falls, so take the first that keeps validation codes this sparse. */
    private static final double[] LAMBDAS = {1.3, 1.4, 1.5, 1.7, 2};

    private static final double GREATEST_DENSITY = 0.295;

    private Snr() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        int size = context.size(100_000, 3000);
        Samples patches = Samples.of(data.standardPatches("train", SIDE, size + size / 10, context.seed()));
        Samples train = patches.filter(row -> row >= patches.size() / 11);
        INDArray validation = patches.filter(row -> row < patches.size() / 11).readAll();
        PsdCoder joint = sparseEnough(context, train, validation);

        context.say("Fitting a separate regressor to the exact codes");
        MultiLayerNetwork separate = network(context, joint.lambda());
        context.pretrainer(EPOCHS).predictorOnly(joint.dictionary()).build().pretrain(separate, context.batches(train));

        INDArray test = data.standardPatches("test", SIDE, size / 5, context.seed());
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

    private static PsdCoder sparseEnough(Context context, Samples train, INDArray validation) {
        for (int candidate = context.size(0, LAMBDAS.length - 1); ; candidate++) {
            context.say("Training at lambda = %s", LAMBDAS[candidate]);
            MultiLayerNetwork network = network(context, LAMBDAS[candidate]);
            context.pretrain(network, train, EPOCHS);
            PsdCoder coder = PsdCoder.of(network, 0);
            if (candidate == LAMBDAS.length - 1 || Measures.density(coder.exactCodes(validation)) <= GREATEST_DENSITY) {
                return coder;
            }
        }
    }

    private static MultiLayerNetwork network(Context context, double lambda) {
        return context.network(
                new int[] {SIDE * SIDE},
                new PsdLayer.Builder().nOut(64).lambda(lambda).build());
    }
}
