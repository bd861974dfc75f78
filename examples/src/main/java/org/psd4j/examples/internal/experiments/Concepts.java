package org.psd4j.examples.internal.experiments;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/**
 * Units as concepts: how pure they are beside k-means, and whether a sum of two questions shows both of their intents.
 */
public final class Concepts {

    private static final int STRONGEST = 8;
    /** How many units each sum may show. */
    private static final int SHOWN = 3;

    private static final int K_MEANS_ROUNDS = 20;

    private final INDArray test;
    private final int[] intents;
    private final int[] partners;
    private final Report report;
    private final Report.Table table;

    private Concepts(Samples test, long seed, Report report) {
        this.test = test.readAll();
        this.report = report;
        intents = test.classIndices(test.classNames());
        partners = Draws.permutation(intents.length, Draws.at(seed));
        table = report.table("Units", "Purity, %", "Both intents of a sum, %");
    }

    public static void run(Context context, Datasets data, Report report) throws IOException {
        try (Samples train = data.intents("train");
                Samples test = data.labelledIntents("test")) {
            Concepts experiment = new Concepts(test, context.seed(), report);
            int units = context.size(256, 16);
            Training training = new Training()
                    .seed(context.seed())
                    .adjust(model -> model.units(units)
                            .encoder(Encoder.THRESHOLD)
                            .active(SHOWN)
                            .rounds(1)
                            .alpha(0.2)
                            .nonNegative(true));
            PsdModel model =
                    (context.quick() ? training.epochs(1) : training).run(train).model();
            PsdModel random = RandomFilters.of(model, context.seed());
            experiment.measure("psd", "The recipe for concepts", rows -> model.codes(rows, Inference.PREDICTOR));

            INDArray questions = train.readAll();
            INDArray mean = questions.mean(true, 0);
            INDArray centres = kMeans(questions.subRowVector(mean), units, context.seed());
            experiment.measure(
                    "kMeans",
                    "k-means, by the nearest centres",
                    rows -> rows.subRowVector(mean).mmul(centres.transpose()));
            experiment.measure(
                    "random",
                    "Random directions",
                    rows -> rows.subRowVector(mean).mmul(random.coder().dictionary()));
        }
    }

    /**
     * A unit is named by the commonest intent of its strongest questions. A sum shows the names of its three strongest
     * units.
     */
    private void measure(String key, String title, UnaryOperator<INDArray> scores) {
        int[][] leading = Arrays.stream(scores.apply(test).transpose().toFloatMatrix())
                .map(unit -> Arrays.stream(largest(unit, STRONGEST))
                        .map(row -> intents[row])
                        .toArray())
                .toArray(int[][]::new);
        int[] names = Arrays.stream(leading)
                .mapToInt(some -> Arrays.stream(some)
                        .boxed()
                        .max(Comparator.comparingLong(intent -> count(some, intent)))
                        .orElse(-1))
                .toArray();
        double purity = IntStream.range(0, names.length)
                .filter(unit -> leading[unit].length == STRONGEST)
                .mapToDouble(unit -> 100.0 * count(leading[unit], names[unit]) / STRONGEST)
                .average()
                .orElse(0);

        INDArray sums = test.add(test.getRows(partners));
        float[][] ofSums =
                scores.apply(sums.diviColumnVector(sums.norm2(true, 1))).toFloatMatrix();
        double both = 100
                * IntStream.range(0, ofSums.length)
                        .filter(row -> intents[row] != intents[partners[row]])
                        .map(row -> {
                            int[] shown = Arrays.stream(largest(ofSums[row], SHOWN))
                                    .map(unit -> names[unit])
                                    .toArray();
                            return count(shown, intents[row]) > 0 && count(shown, intents[partners[row]]) > 0 ? 1 : 0;
                        })
                        .average()
                        .orElse(0);
        report.value(key + ":purity", purity).value(key + ":both", both);
        table.row(title, purity, both);
    }

    /** Spherical k-means, from randomly chosen samples. */
    private static INDArray kMeans(INDArray rows, int count, long seed) {
        INDArray centres = rows.getRows(Arrays.copyOf(Draws.permutation(rows.rows(), Draws.at(seed)), count));
        for (int round = 0; round < K_MEANS_ROUNDS; round++) {
            int[] nearest = rows.mmul(
                            centres.diviColumnVector(centres.norm2(true, 1)).transpose())
                    .argMax(1)
                    .toIntVector();
            centres.addi(Nd4j.eye(count).getRows(nearest).transpose().mmul(rows));
        }
        return centres.diviColumnVector(centres.norm2(true, 1));
    }

    /** The places of the largest positive values. */
    private static int[] largest(float[] values, int count) {
        return IntStream.range(0, values.length)
                .filter(at -> values[at] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(at -> -values[at]))
                .limit(count)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private static long count(int[] values, int wanted) {
        return Arrays.stream(values).filter(value -> value == wanted).count();
    }
}
