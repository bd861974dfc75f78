package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdCoder;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Measures;
import org.psd4j.examples.internal.Plot;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Pooling;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.RandomFilters;

/** Figure 3: speed against sparsity, accuracy against sparsity, and accuracy against the number of filters. */
public final class Tradeoffs {
    private static final int TIMED_IMAGES = 4;
    /** Exact codes for every position would take hours, so all three methods code every second one, each way. */
    private static final int STRIDE = 2;

    private static final Pooling POOLING = Pooling.average(8).stride(4);

    private final Context context;
    private final Caltech caltech;
    private final Split split;
    private final Plot accuracies =
            new Plot("Accuracy against sparsity", "Mean L1 norm of the codes", "Mean class accuracy, %");
    private final Plot speeds = new Plot("Predictor against feature-sign", "Exact codes non-zero, %", "Speed-up");

    private Tradeoffs(Context context, Caltech caltech) {
        this.context = context;
        this.caltech = caltech;
        this.split = caltech.split(0);
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Tradeoffs experiment = new Tradeoffs(context, new Caltech(context, data, CaltechOneStage.PIPELINE));
        experiment.sparsity(report);
        experiment.filterCounts(report);
    }

    private void sparsity(Report report) throws IOException {
        Report.Table table = report.table(
                "lambda",
                "Exact codes non-zero, %",
                "Speed-up",
                "Predictor, % (L1 norm)",
                "Exact, % (L1 norm)",
                "Regressor, % (L1 norm)",
                "Random filters, %");
        SparseSolver fastest = SparseSolver.fista().tolerance(1e-3);
        double best = -1;
        for (double lambda : context.size(List.of(0.5, 1.0, 2.0), List.of(1.0))) {
            MultiLayerNetwork joint =
                    caltech.pretrained(split, List.of(layer(lambda).build()), CaltechOneStage.EPOCHS);
            MultiLayerNetwork separate = joint.clone();
            PsdCoder coder = PsdCoder.of(joint, 0);
            context.pretrainer(CaltechOneStage.EPOCHS)
                    .predictorOnly(coder.dictionary())
                    .build()
                    .pretrain(separate, context.batches(split.train()));
            INDArray images = split.train()
                    .select(IntStream.range(0, TIMED_IMAGES)
                            .map(i -> i * split.train().size() / TIMED_IMAGES)
                            .toArray())
                    .readAll();
            double density = 100 * Measures.density(coder.exactCodes(images));
            double speedup = speedup(joint, lambda, images);
            speeds.add("psd4j", density, speedup);

            MultiLayerNetwork pool = pooling(coder.predictCodes(images));
            Point predictor = point("Predictor", coder::predictCodes, joint::output, images);
            Point exact = point(
                    "Exact",
                    coder::exactCodes,
                    x -> pool.output(Transforms.abs(coder.exactCodes(x, fastest), false)),
                    images);
            Point regressor = point("Regressor", PsdCoder.of(separate, 0)::predictCodes, separate::output, images);
            double random = accuracy("Random filters", RandomFilters.of(joint, context.seed())::output);
            table.row(Report.fixed(lambda, 2), density, Math.round(speedup), predictor, exact, regressor, random);
            if (predictor.accuracy() > best) {
                best = predictor.accuracy();
                report.value("speedup", speedup).value("bestLambda", lambda);
            }
        }
        report.text(
                "At the predictor's best accuracy it is %.0f times as fast as feature-sign; the paper has over 800.",
                report.values().getOrDefault("speedup", 0.0));
        speeds.saveLines(context.out().resolve("tradeoffs-speed.png"));
        accuracies.saveLines(context.out().resolve("tradeoffs-sparsity.png"));
    }

    private record Point(double accuracy, double norm) {
        @Override
        public String toString() {
            return Report.fixed(accuracy, 1) + " (" + Report.fixed(norm, 1) + ")";
        }
    }

    private Point point(
            String method, UnaryOperator<INDArray> codes, UnaryOperator<INDArray> features, INDArray images) {
        INDArray maps = codes.apply(images);
        Point point = new Point(
                accuracy(method, features),
                Measures.meanNorm(maps.permute(0, 2, 3, 1).reshape('c', -1, maps.size(1))));
        accuracies.add(method, point.norm(), point.accuracy());
        return point;
    }

    /** Both sides code every position of the same images, on the same threads. Only the predictor also has to pool. */
    private double speedup(MultiLayerNetwork trained, double lambda, INDArray images) {
        MultiLayerNetwork everywhere = context.network(
                split.train().shape(), CaltechOneStage.stage(64).lambda(lambda).build());
        everywhere.setParams(trained.params());
        PsdCoder coder = PsdCoder.of(everywhere, 0);
        SparseSolver featureSign = SparseSolver.featureSign();
        return Measures.seconds(() -> coder.exactCodes(images, featureSign))
                / Measures.seconds(() -> everywhere.output(images));
    }

    private void filterCounts(Report report) throws IOException {
        Report.Table table = report.table("Filters", "PSD, %", "Random filters, %");
        Plot plot = new Plot("Accuracy against the number of filters", "Filters", "Mean class accuracy, %");
        for (int filters : context.size(List.of(8, 16, 32, 64, 128), List.of(4, 8))) {
            MultiLayerNetwork network = caltech.pretrained(
                    split, List.of(layer(CaltechOneStage.LAMBDA).nOut(filters).build()), CaltechOneStage.EPOCHS);
            double learned = accuracy(filters + " filters", network::output);
            double random = accuracy("Random filters", RandomFilters.of(network, context.seed())::output);
            table.row(filters, learned, random);
            plot.add("PSD", filters, learned);
            plot.add("Random", filters, random);
        }
        plot.saveLines(context.out().resolve("tradeoffs-filters.png"));
    }

    private double accuracy(String what, UnaryOperator<INDArray> features) {
        return caltech.accuracy(what, split, LinearClassifier.svm(), features);
    }

    private static ConvPsdLayer.Builder layer(double lambda) {
        return CaltechOneStage.stage(64).lambda(lambda).stride(STRIDE).pooling(POOLING);
    }

    /** DL4J's own layer for the pooling that the fused layer does. */
    private MultiLayerNetwork pooling(INDArray maps) {
        int[] shape = {(int) maps.size(1), (int) maps.size(2), (int) maps.size(3)};
        return context.network(
                shape,
                new SubsamplingLayer.Builder(PoolingType.AVG)
                        .kernelSize(POOLING.height(), POOLING.width())
                        .stride(POOLING.verticalStride(), POOLING.horizontalStride())
                        .build());
    }
}
