package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/** Filters learnt from patches, many of them shifted copies of each other, beside a convolutional dictionary. */
public final class ConvolutionalTraining {
    private static final int SIDE = 9;
    /** White noise has neighbouring pixels that correlate by 0 ± 0.12, in each of four directions. */
    private static final double NOISE = 0.35;

    private ConvolutionalTraining() {}

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Caltech caltech = new Caltech(context, data, CaltechOneStage.PIPELINE);
        Split split = caltech.split(0);
        int filters = context.size(64, 16);
        MultiLayerNetwork patches = caltech.pretrained(
                split,
                List.of(CaltechOneStage.stage(filters)
                        .lambda(CaltechOneStage.LAMBDA)
                        .build()),
                CaltechOneStage.EPOCHS);
        MultiLayerNetwork crops = onCrops(context, split.train(), filters);

        Report.Table table = report.table(
                "Trained on",
                "Mean largest shifted correlation",
                "Filters like noise",
                "Accuracy, %",
                "Random filters, %");
        List<INDArray> tiles = new ArrayList<>();
        for (MultiLayerNetwork network : List.of(patches, crops)) {
            boolean first = tiles.isEmpty();
            double[][] atoms = PsdCoder.of(network, 0).dictionary().transpose().toDoubleMatrix();
            tiles.add(Nd4j.createFromArray(atoms).reshape(-1, 8, SIDE * SIDE));
            table.row(
                    first ? "Patches" : "Crops, convolutionally",
                    Report.fixed(redundancy(atoms), 2),
                    noisy(atoms),
                    caltech.accuracy("Learned filters", split, LinearClassifier.svm(), network::output),
                    caltech.accuracy(
                            "Random filters",
                            split,
                            LinearClassifier.svm(),
                            RandomFilters.of(network, context.seed())::output));
            String key = first ? "patch" : "convolutional";
            report.value(key + "Redundancy", redundancy(atoms)).value(key + "NoisyFilters", noisy(atoms));
        }
        INDArray gap = Nd4j.zeros(DataType.DOUBLE, filters / 8, 1, SIDE * SIDE);
        Path picture = context.out().resolve("convolutional.png");
        Pictures.save(
                Pictures.tiles(Nd4j.concat(1, tiles.get(0), gap, tiles.get(1)).reshape(-1, 1, SIDE, SIDE), 17),
                picture);
        report.text("Patch-trained filters are on the left of %s, and convolutional ones on the right.", picture);
    }

    private static MultiLayerNetwork onCrops(Context context, Samples images, int filters) {
        MultiLayerNetwork network = context.network(
                images.shape(),
                CaltechOneStage.stage(filters)
                        .encoder(Encoder.SHRINKAGE)
                        .lambda(2)
                        .maxIterations(20)
                        .trainOnCrops(24)
                        .build());
        // Many small steps end with more near copies than a few large ones.
        context.pretrainer(2)
                .batchSize(32)
                .sampleSize(context.size(6400, 16))
                .build()
                .pretrain(network, context.batches(images));
        return network;
    }

    /** The mean over filters of the largest correlation with any shift of another. */
    static double redundancy(double[][] atoms) {
        return IntStream.range(0, atoms.length)
                .mapToDouble(one -> IntStream.range(0, atoms.length)
                        .filter(other -> other != one)
                        .mapToDouble(other -> largestCorrelation(atoms[one], atoms[other]))
                        .max()
                        .orElse(0))
                .average()
                .orElseThrow();
    }

    /** How many filters have no direction in which neighbouring pixels agree, or alternate as in a fine grating. */
    private static long noisy(double[][] atoms) {
        int[][] directions = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
        return Arrays.stream(atoms)
                .filter(atom -> Arrays.stream(directions)
                        .allMatch(shift -> Math.abs(correlation(atom, atom, shift[0], shift[1])) < NOISE))
                .count();
    }

    private static double largestCorrelation(double[] one, double[] other) {
        double largest = 0;
        for (int down = 1 - SIDE; down < SIDE; down++) {
            for (int across = 1 - SIDE; across < SIDE; across++) {
                largest = Math.max(largest, Math.abs(correlation(one, other, down, across)));
            }
        }
        return largest;
    }

    private static double correlation(double[] one, double[] other, int down, int across) {
        double sum = 0;
        for (int y = Math.max(0, -down); y < Math.min(SIDE, SIDE - down); y++) {
            for (int x = Math.max(0, -across); x < Math.min(SIDE, SIDE - across); x++) {
                sum += one[y * SIDE + x] * other[(y + down) * SIDE + x + across];
            }
        }
        return sum;
    }
}
