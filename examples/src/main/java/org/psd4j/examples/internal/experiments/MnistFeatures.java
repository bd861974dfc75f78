package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.Sgd;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Plot;
import org.psd4j.examples.internal.Split;
import org.psd4j.examples.internal.experiments.LabelDraws.Features;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PrincipalComponents;
import org.psd4j.options.Encoder;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.data.Samples;

/** Figure 1: MNIST error against reconstruction error, for raw pixels, PCA, RBM, SESM and PSD. */
public final class MnistFeatures {
    private static final int EPOCHS = 8;
    private static final int[] LABELS = {10, 100, 1000};
    private static final Map<String, String> PAPER = Map.of(
            "Raw pixels", "29.6 / 14.1 / 9.1",
            "PCA", "39.4 / 16.8 / 9.1",
            "RBM", "21.4 / 9.5 / 5.9",
            "SESM", "20.8 / 8.8 / 5.3",
            "PSD as in the paper", "20.2 / 8.2 / 4.4");

    private final Context context;
    private final Samples train;
    private final Samples validation;
    private final Samples test;
    private final INDArray pixels;
    private final double deviation;
    private final int units;
    private final List<Result> results = new ArrayList<>();

    /** One setting of one method, with its errors for each number of labels. */
    private record Result(String method, String setting, double rmse, double[] validation, double[] test) {}

    private MnistFeatures(Context context, Split mnist) {
        this.context = context;
        int size = Math.min(context.size(20_000, 1000), 2 * mnist.train().size() / 3);
        train = inMemory(mnist.train().filter(row -> row < size));
        validation = inMemory(mnist.train().filter(row -> row >= mnist.train().size() - size / 2));
        test = inMemory(mnist.test().filter(row -> row < context.size(Integer.MAX_VALUE, 1000)));
        pixels = train.readAll();
        deviation = pixels.stdNumber().doubleValue();
        units = context.size(256, 32);
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        MnistFeatures experiment = new MnistFeatures(context, data.mnist());
        experiment.baselines();
        experiment.psd();
        experiment.tabulate(report);
        experiment.plot();
    }

    private void baselines() {
        measure("Raw pixels", "", new Code(UnaryOperator.identity(), UnaryOperator.identity()));

        for (int components : context.size(List.of(32, 64, 256), List.of(32))) {
            PrincipalComponents pca = PrincipalComponents.of(pixels, components);
            measure("PCA", components + " components", new Code(pca::encode, pca::decode));
        }
        for (double rate : context.size(List.of(0.001, 0.003, 0.01), List.of(0.01))) {
            measure(
                    "RBM",
                    "rate " + rate,
                    TiedAutoencoders.rbm(train, units, rate, context.size(EPOCHS, 1), context.seed()));
        }
        for (double sparsity : context.size(List.of(0.2, 0.5, 1.0, 2.0), List.of(0.2))) {
            measure(
                    "SESM",
                    "sparsity " + sparsity,
                    TiedAutoencoders.sesm(train, units, sparsity, context.size(EPOCHS, 1), context.seed()));
        }
    }

    private void psd() {
        Samples scaled = train.map(batch -> batch.div(deviation));
        for (Encoder encoder : List.of(Encoder.TANH, Encoder.SHRINKAGE)) {
            for (double lambda : context.size(List.of(2.0, 3.5, 6.0), List.of(3.5))) {
                MultiLayerNetwork network = network(encoder, lambda, Rectifier.NONE);
                context.pretrain(network, scaled, EPOCHS);
                for (Rectifier rectifier : Rectifier.values()) {
                    MultiLayerNetwork rectified = network(encoder, lambda, rectifier);
                    rectified.setParams(network.params());
                    String variant = encoder + ", " + (rectifier == Rectifier.NONE ? "signed" : rectifier);
                    measure("PSD " + variant.toLowerCase(Locale.ROOT), "lambda " + lambda, rectified);
                }
            }
        }
        MultiLayerNetwork network = network(Encoder.TANH, 3.5, Rectifier.NONE);
        context.pretrainer(1)
                .updater(new Sgd(3e-4))
                .build()
                .pretrain(network, scaled.shuffled(1, context.seed(), List.of()));
        measure("PSD as in the paper", "lambda 3.5", network);
    }

    private MultiLayerNetwork network(Encoder encoder, double lambda, Rectifier rectifier) {
        int outputs = rectifier == Rectifier.SPLIT ? 2 * units : units;
        return context.network(
                train.shape(),
                new PsdLayer.Builder()
                        .nOut(outputs)
                        .encoder(encoder)
                        .lambda(lambda)
                        .rectifier(rectifier)
                        .build());
    }

    private void measure(String method, String setting, MultiLayerNetwork network) {
        PsdCoder coder = PsdCoder.of(network, 0);
        measure(
                method,
                setting,
                x -> network.output(x.div(deviation)),
                x -> coder.reconstruct(coder.predictCodes(x.div(deviation))).muli(deviation));
    }

    private void measure(String method, String setting, Code code) {
        measure(
                method,
                setting,
                code.encode(),
                x -> code.decode().apply(code.encode().apply(x)));
    }

    private void measure(
            String method, String setting, UnaryOperator<INDArray> encode, UnaryOperator<INDArray> rebuild) {
        double rmse = Measures.rootMeanSquare(test.collect(x -> rebuild.apply(x).sub(x))) / deviation;
        List<Features> heldOut = List.of(Features.of(validation, encode), Features.of(test, encode));
        LabelDraws draws = new LabelDraws(train, context.size(5, 1), context.seed());
        List<double[]> errors = Arrays.stream(LABELS)
                .mapToObj(labels -> draws.errors(LinearClassifier.logistic(), encode, labels, heldOut))
                .toList();
        Result result = new Result(
                method,
                setting,
                rmse,
                errors.stream().mapToDouble(pair -> pair[0]).toArray(),
                errors.stream().mapToDouble(pair -> pair[1]).toArray());
        results.add(result);
        context.say(
                "%s %s: RMSE %.2f, validation error %.1f / %.1f / %.1f",
                method, setting, rmse, result.validation()[0], result.validation()[1], result.validation()[2]);
    }

    private void tabulate(Report report) {
        report.text("Test error in percent, for the setting that was best on validation images, which is in brackets.");
        Report.Table table = report.table("Features", "10 labels a class", "100", "1,000", "Paper");
        for (String method : results.stream().map(Result::method).distinct().toList()) {
            List<String> cells = IntStream.range(0, LABELS.length)
                    .mapToObj(column -> {
                        Result best = best(method::equals, column);
                        return Report.fixed(best.test()[column], 1)
                                + (best.setting().isEmpty() ? "" : " (" + best.setting() + ")");
                    })
                    .toList();
            table.row(method, cells.get(0), cells.get(1), cells.get(2), PAPER.getOrDefault(method, ""));
        }
        Report.Table chosen =
                report.table("Labels a class", "Best PSD variant on validation images", "RMSE", "Test error, %");
        for (int column = 0; column < LABELS.length; column++) {
            Result best = best(method -> method.startsWith("PSD"), column);
            String variant = best.method() + ", " + best.setting();
            chosen.row(LABELS[column], variant, Report.fixed(best.rmse(), 2), Report.fixed(best.test()[column], 2));
            report.value("psdError" + LABELS[column], best.test()[column])
                    .value("psdVariant" + LABELS[column], variant);
        }
    }

    private Result best(Predicate<String> methods, int column) {
        return results.stream()
                .filter(result -> methods.test(result.method()))
                .min(Comparator.comparingDouble(result -> result.validation()[column]))
                .orElseThrow();
    }

    private void plot() throws IOException {
        for (int column = 0; column < LABELS.length; column++) {
            Plot plot = new Plot("MNIST, " + LABELS[column] + " labels a class", "RMSE", "Test error, %");
            for (Result result : results) {
                plot.add(result.method(), result.rmse(), result.test()[column]);
            }
            plot.saveLines(context.out().resolve("mnist-" + LABELS[column] + ".png"));
        }
    }

    /** Caches the images as flat rows of pixels from 0 to 1. */
    private static Samples inMemory(Samples images) {
        return images.cached(batch -> batch.reshape(batch.size(0), -1).div(255));
    }
}
