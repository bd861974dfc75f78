package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.options.Encoder;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.data.Samples;

/** How closely a thresholding predictor follows the exact codes of Table 1's patches, round by round. */
public final class PredictorRounds {
    private static final int SIDE = 9;
    private static final int EPOCHS = 4;

    /** SNR rises as λ falls, so each row takes the first λ that keeps both kinds of validation code this sparse. */
    private static final double[] LAMBDAS = {1.3, 1.4, 1.5, 1.6, 1.8, 2.2};

    private static final double GREATEST_DENSITY = 0.295;

    private PredictorRounds() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        int size = context.size(100_000, 3000);
        Samples patches = Samples.of(data.standardPatches("train", SIDE, size + size / 10, context.seed()));
        Samples train = patches.filter(row -> row >= patches.size() / 11);
        INDArray validation = patches.filter(row -> row < patches.size() / 11).readAll();
        INDArray test = data.standardPatches("test", SIDE, size / 5, context.seed());
        Report.Table table = report.table(
                "Predictor", "Lambda", "Exact / predicted, dB", "Exact non-zero, %", "Predicted non-zero, %");
        for (int rounds : new int[] {0, 1, 3, 7}) {
            PsdCoder coder = sparseEnough(context, rounds, train, validation);
            INDArray exact = coder.exactCodes(test, SparseSolver.featureSign());
            INDArray predicted = coder.predictCodes(test);
            String key = rounds == 0 ? "tanh" : "rounds" + rounds;
            report.value(key + "Snr", Measures.snr(exact, predicted))
                    .value(key + "ExactDensity", Measures.density(exact))
                    .value(key + "Density", Measures.density(predicted));
            table.row(
                    rounds == 0 ? "The paper's tanh" : "Threshold, " + rounds + (rounds == 1 ? " round" : " rounds"),
                    coder.lambda(),
                    Measures.snr(exact, predicted),
                    100 * Measures.density(exact),
                    100 * Measures.density(predicted));
        }
    }

    /** No rounds stands for the tanh, which has no zeros to count. */
    private static PsdCoder sparseEnough(Context context, int rounds, Samples train, INDArray validation) {
        for (int candidate = context.size(0, LAMBDAS.length - 1); ; candidate++) {
            context.say("Training at lambda = %s", LAMBDAS[candidate]);
            PsdLayer.Builder layer = new PsdLayer.Builder().nOut(64).lambda(LAMBDAS[candidate]);
            MultiLayerNetwork network = context.network(
                    new int[] {SIDE * SIDE},
                    (rounds == 0 ? layer : layer.encoder(Encoder.THRESHOLD).rounds(rounds)).build());
            context.pretrain(network, train, EPOCHS);
            PsdCoder coder = PsdCoder.of(network, 0);
            double density = Math.max(
                    Measures.density(coder.exactCodes(validation)),
                    rounds == 0 ? 0 : Measures.density(coder.predictCodes(validation)));
            if (candidate == LAMBDAS.length - 1 || density <= GREATEST_DENSITY) {
                return coder;
            }
        }
    }
}
