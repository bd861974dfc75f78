package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdCoder;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Rectifier;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/**
 * Topographic PSD (Kavukcuoglu, Ranzato, Fergus and LeCun, 2009): the map, its invariance, and what it gives a
 * classifier.
 */
public final class Topography {

    private static final int SIDE = 12;

    /** A patch is cut from a view of this side, which leaves room to shift and turn it. */
    private static final int VIEW = 24;

    private static final int LABELS_PER_CLASS = 10;

    private final Context context;
    private final Groups map;
    private final int units;

    private Topography(Context context) {
        this.context = context;
        int side = context.size(20, 8);
        map = Groups.torus(side, side);
        units = side * side;
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        Topography experiment = new Topography(context);
        experiment.invariance(data, report);
        experiment.fewLabels(data.mnist(), report);
    }

    private ConvPsdLayer.Builder layer() {
        return new ConvPsdLayer.Builder(SIDE)
                .normalizePatches(true)
                .whiten(true)
                .encoder(Encoder.SHRINKAGE)
                .maxIterations(15);
    }

    private void invariance(Datasets data, Report report) throws IOException {
        int[] shape = {1, SIDE, SIDE};
        Samples patches = Samples.of(data.berkeleyPatches("train", SIDE, context.size(100_000, 2000), context.seed())
                .reshape(-1, 1, SIDE, SIDE));
        PsdCoder topographic = PsdCoder.of(trained(shape, layer().nOut(units).groups(map), patches), 0);
        // The control has the map's density, at which its features move less than at its own default.
        PsdCoder ordinary = PsdCoder.of(trained(shape, layer().nOut(units).density(0.6), patches), 0);
        report.text("Picture: %s", context.drawAtoms(topographic, "topographic.png"));

        int[][] groups = map.members(units);
        int[] order = Draws.permutation(units, Draws.at(context.seed()));
        int[][] shuffled = Arrays.stream(groups)
                .map(group -> Arrays.stream(group).map(unit -> order[unit]).toArray())
                .toArray(int[][]::new);
        double[][] views = data.berkeleyPatches("test", VIEW, context.size(5000, 200), context.seed())
                .toDoubleMatrix();
        INDArray still = cut(views, 0, 0);
        Report.Table table = report.table(
                "Features' move, % of that to another patch", "Topographic", "Ordinary PSD", "Shuffled groups");
        for (int[] move : new int[][] {{1, 0}, {2, 0}, {3, 0}, {4, 0}, {0, 10}, {0, 25}}) {
            INDArray moved = cut(views, move[0], move[1]);
            double[] found = {
                distance(topographic, groups, still, moved),
                distance(ordinary, groups, still, moved),
                distance(topographic, shuffled, still, moved)
            };
            String key = move[1] == 0 ? "shift" + move[0] : "turn" + move[1];
            report.value(key + ":topographic", found[0])
                    .value(key + ":ordinary", found[1])
                    .value(key + ":shuffled", found[2]);
            table.row(
                    move[1] == 0 ? "A shift of " + move[0] : "A turn of " + move[1] + " degrees",
                    found[0],
                    found[1],
                    found[2]);
        }
    }

    /** Each layer has as many outputs, at the same 25 positions of a digit. */
    private void fewLabels(Split mnist, Report report) {
        int[] shape = mnist.train().shape();
        int width = map.members(units).length;
        Samples pool = mnist.train().filter(row -> row < 6000);
        MultiLayerNetwork topographic =
                trained(shape, layer().stride(4).nOut(width).groups(map).groupLengths(true), pool);
        MultiLayerNetwork ordinary =
                trained(shape, layer().stride(4).nOut(width).rectifier(Rectifier.ABS), pool);
        LabelDraws draws = new LabelDraws(pool, context.size(5, 1), context.seed());
        double[] found = Stream.of(topographic, ordinary, RandomFilters.of(topographic, context.seed()))
                .mapToDouble(network -> 100
                        - draws.errors(
                                        LinearClassifier.logistic(),
                                        network::output,
                                        LABELS_PER_CLASS,
                                        List.of(LabelDraws.Features.of(mnist.test(), network::output)))[0])
                .toArray();
        report.value("accuracy", found[0])
                .value("ordinaryAccuracy", found[1])
                .value("randomFilterAccuracy", found[2])
                .table("MNIST, % correct", "Topographic", "Ordinary PSD", "Random filters")
                .row(LABELS_PER_CLASS + " labels a class", found[0], found[1], found[2]);
    }

    private MultiLayerNetwork trained(int[] shape, ConvPsdLayer.Builder layer, Samples samples) {
        MultiLayerNetwork network = context.network(shape, layer.build());
        context.pretrain(network, samples, 2);
        return network;
    }

    /**
     * The squared distance between the features of patches and of their moved copies, as a percentage of that between
     * different patches. Features that told no patches apart would gain nothing by it.
     */
    private static double distance(PsdCoder coder, int[][] groups, INDArray still, INDArray moved) {
        INDArray before = pooled(coder.predictCodes(still), groups);
        INDArray after = pooled(coder.predictCodes(moved), groups);
        return 100
                * before.squaredDistance(after)
                / before.squaredDistance(after.getRows(Draws.permutation(after.rows(), Draws.at(1))));
    }

    /** Returns the groups' lengths, scaled to unit length, so that a patch's contrast does not count. */
    private static INDArray pooled(INDArray codes, int[][] groups) {
        INDArray lengths = Nd4j.hstack(Arrays.stream(groups)
                .map(group -> codes.getColumns(group).norm2(true, 1))
                .toList());
        return lengths.divColumnVector(lengths.norm2(true, 1).add(Float.MIN_NORMAL));
    }

    /** Cuts the middle patch out of each view, shifted sideways and turned, by bilinear interpolation. */
    private static INDArray cut(double[][] views, int shift, int degrees) {
        double cosine = Math.cos(Math.toRadians(degrees));
        double sine = Math.sin(Math.toRadians(degrees));
        double[][] patches = new double[views.length][SIDE * SIDE];
        for (int at = 0; at < SIDE * SIDE; at++) {
            int row = at / SIDE;
            double down = row - (SIDE - 1) / 2.0;
            double across = at % SIDE - (SIDE - 1) / 2.0;
            double y = (VIEW - 1) / 2.0 + cosine * down + sine * across;
            double x = (VIEW - 1) / 2.0 + cosine * across - sine * down + shift;
            int corner = ((int) y) * VIEW + (int) x;
            for (int view = 0; view < views.length; view++) {
                double[] pixels = views[view];
                patches[view][at] = mix(
                        mix(pixels[corner], pixels[corner + 1], x % 1),
                        mix(pixels[corner + VIEW], pixels[corner + VIEW + 1], x % 1),
                        y % 1);
            }
        }
        return Nd4j.createFromArray(patches).castTo(DataType.FLOAT);
    }

    private static double mix(double first, double second, double share) {
        return first + share * (second - first);
    }
}
