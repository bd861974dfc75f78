package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.options.Encoder;
import org.psd4j.solver.SparseSolver;

/** How closely a thresholding predictor follows the exact codes of Table 1's patches, round by round. */
public final class PredictorRounds {
    private static final double[] LAMBDAS = {1.3, 1.4, 1.5, 1.6, 1.8, 2.2};

    private PredictorRounds() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        NaturalPatches patches = NaturalPatches.draw(context, data);
        INDArray test = patches.test();
        Report.Table table = report.table(
                "Predictor", "Lambda", "Exact / predicted, dB", "Exact non-zero, %", "Predicted non-zero, %");
        for (int rounds : new int[] {0, 1, 3, 7}) { // no rounds stands for the tanh
            PsdCoder coder = patches.sparseEnough(
                    LAMBDAS,
                    layer -> rounds == 0
                            ? layer
                            : layer.encoder(Encoder.THRESHOLD).rounds(rounds));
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
}
