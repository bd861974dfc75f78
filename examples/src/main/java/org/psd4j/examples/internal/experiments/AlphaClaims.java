package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Split;
import org.psd4j.examples.internal.experiments.LabelDraws.Features;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/** Section 2.1's claims about α, on MNIST at 14×14 so that four times overcomplete stays cheap. */
public final class AlphaClaims {
    private static final double[] ALPHAS = {0, 1, Double.POSITIVE_INFINITY};
    private static final double LAMBDA = 1.5;
    private static final int EPOCHS = 8;
    /** The paper's own threshold for a difference in accuracy. */
    private static final double SIGNIFICANT = 1;

    private AlphaClaims() {}

    /** {@code spread} is (Σ|z|)²/(units·Σz²) of the predictions: the share of units that carry a code. */
    private record Result(double snr, double density, double spread, double seconds, double accuracy) {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Split mnist = data.mnist();
        Samples train = halved(mnist.train().filter(row -> row < context.size(20_000, 600)));
        Samples test = halved(mnist.test().filter(row -> row < context.size(Integer.MAX_VALUE, 300)));
        LabelDraws draws = new LabelDraws(train, context.size(5, 1), context.seed());
        Report.Table table = report.table(
                "Units",
                "alpha",
                "Exact / predictor, dB",
                "Exact codes non-zero, %",
                "Spread of predictions, %",
                "Training, s",
                "Accuracy, %",
                "Random filters, %");
        List<List<Result>> results = new ArrayList<>();
        for (int overcomplete : new int[] {1, 4}) {
            int units = overcomplete * train.shape()[0];
            List<Result> row = new ArrayList<>();
            for (double alpha : ALPHAS) {
                context.say("%d units, alpha = %s", units, alpha);
                MultiLayerNetwork network = context.network(
                        train.shape(),
                        new PsdLayer.Builder()
                                .nOut(units)
                                .lambda(LAMBDA)
                                .alpha(alpha)
                                .rectifier(Rectifier.ABS)
                                .build());
                double seconds = Measures.secondsOnce(() -> context.pretrain(network, train, EPOCHS));
                Result result = measure(PsdCoder.of(network, 0), test, seconds, accuracy(network, draws, test));
                double control = accuracy(RandomFilters.of(network, context.seed()), draws, test);
                table.row(
                        units,
                        Double.isFinite(alpha) ? "" + (int) alpha : "infinity",
                        result.snr(),
                        100 * result.density(),
                        100 * result.spread(),
                        seconds,
                        result.accuracy(),
                        control);
                row.add(result);
            }
            results.add(row);
        }
        double raw =
                100 - draws.errors(LinearClassifier.logistic(), x -> x, 100, List.of(Features.of(test, x -> x)))[0];
        report.text(
                "Accuracy is that of logistic regression on absolute predictions, with 100 labels a class."
                        + " Raw pixels give %.1f%%.",
                raw);
        report.value("accuracy", results.get(0).get(1).accuracy()).value("rawAccuracy", raw);
        judge(results, report);
    }

    private static void judge(List<List<Result>> results, Report report) {
        Report.Table table = report.table("The paper's claim", "At 1x", "At 4x");
        BiConsumer<String, Predicate<List<Result>>> claim = (text, holds) -> table.row(
                text, holds.test(results.get(0)) ? "holds" : "fails", holds.test(results.get(1)) ? "holds" : "fails");
        claim.accept(
                "alpha = 0 is about as accurate as 1",
                r -> Math.abs(r.get(0).accuracy() - r.get(1).accuracy()) <= SIGNIFICANT);
        claim.accept(
                "alpha = 0 gives less sparse predictions",
                r -> r.get(0).spread() > r.get(1).spread());
        claim.accept(
                "alpha = 0 trains more slowly",
                r -> r.get(0).seconds() > r.get(1).seconds());
        claim.accept(
                "Infinity trains fastest",
                r -> r.get(2).seconds() < Math.min(r.get(0).seconds(), r.get(1).seconds()));
        Predicate<List<Result>> asGood = r -> r.get(2).accuracy() >= r.get(1).accuracy() - SIGNIFICANT;
        table.row(
                "Infinity is as good as 1 at 1x, and worse at 4x",
                asGood.test(results.get(0)) ? "holds" : "fails",
                asGood.test(results.get(1)) ? "fails" : "holds");
    }

    private static Result measure(PsdCoder coder, Samples test, double seconds, double accuracy) {
        INDArray images = test.filter(row -> row < 2000).readAll();
        INDArray exact = coder.exactCodes(images, SparseSolver.featureSign());
        INDArray predicted = coder.predictCodes(images);
        INDArray ratio = predicted.norm1(1).divi(predicted.norm2(1));
        double spread = ratio.muli(ratio).meanNumber().doubleValue() / predicted.columns();
        return new Result(Measures.snr(exact, predicted), Measures.density(exact), spread, seconds, accuracy);
    }

    private static double accuracy(MultiLayerNetwork network, LabelDraws draws, Samples test) {
        return 100
                - draws.errors(
                                LinearClassifier.logistic(),
                                network::output,
                                100,
                                List.of(Features.of(test, network::output)))[0];
    }

    /** Averages over 2×2, and divides by MNIST's deviation at that size. */
    private static Samples halved(Samples images) {
        return images.cached(batch -> batch.reshape(batch.size(0), batch.size(2) / 2, 2, batch.size(3) / 2, 2)
                .mean(2, 4)
                .reshape(batch.size(0), -1)
                .divi(72));
    }
}
