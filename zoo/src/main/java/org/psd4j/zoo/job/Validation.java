package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Preprocessing;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Folds;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/**
 * Cross-validated accuracy in percent, of a classifier on the features and of the same on two controls: {@link
 * RandomFilters random filters} and the raw input. Each fold chooses its own regularisation, and equal samples, or
 * those of a {@link Samples#groups group}, share a fold. No window is trained on that overlaps a held-out one.
 * Pretraining has seen the held-out samples, but never their labels.
 */
public final class Validation {
    private static final int FOLDS = 5;
    private static final int MOST_SAMPLES = 3000;

    private final int samples;
    private final double[] features;
    private final double[] random;
    private final double[] raw;

    private Validation(int samples, double[] features, double[] random, double[] raw) {
        this.samples = samples;
        this.features = features;
        this.random = random;
        this.raw = raw;
    }

    /**
     * Keeps the samples of each group in one fold. Returns nothing with fewer than two groups a class.
     *
     * @param randomFeatures computes the control's features of some samples, which are closed after use
     */
    static Optional<Validation> of(
            LinearClassifier classifier,
            Samples labelled,
            long[] groups,
            INDArray features,
            Function<Samples, INDArray> randomFeatures,
            Preprocessing preprocessing,
            long seed) {
        List<String> classes = labelled.classNames();
        int[] labels = labelled.classIndices(classes);
        int[] rows = Arrays.stream(Draws.permutation(labels.length, Draws.at(seed)))
                .limit(MOST_SAMPLES)
                .boxed()
                .sorted(Comparator.comparingInt(row -> labels[row]))
                .mapToInt(Integer::intValue)
                .toArray();
        long[] usedGroups = select(groups, rows);
        // A person or a stretch of a log may hold every class, whereas equal samples have one.
        int groupsPerFold = labelled.groups().isPresent() ? 1 : classes.size();
        int folds = (int) Math.min(FOLDS, Arrays.stream(usedGroups).distinct().count() / groupsPerFold);
        if (folds < 2) {
            return Optional.empty();
        }
        Samples used = labelled.select(rows);
        // The samples are sorted by class, so dealing them out as one stratum gives each fold its share of each class.
        int[] foldOf = Folds.assign(usedGroups, new int[rows.length], folds);
        int[][] training = IntStream.range(0, folds)
                .mapToObj(fold -> apartFrom(fold, foldOf, used))
                .toArray(int[][]::new);
        if (Arrays.stream(training).anyMatch(some -> some.length == 0)) {
            return Optional.empty();
        }
        List<String> names =
                IntStream.range(0, rows.length).mapToObj(used::label).toList();
        Samples encoded = Samples.of(features).select(rows).withLabels(names);
        Samples raw = used.cached(batch -> {
            INDArray values = preprocessing.apply(batch).dup();
            BooleanIndexing.replaceWhere(values, 0, Conditions.isNan()); // the padding of shorter series
            return values.reshape(batch.size(0), -1);
        });
        Function<Samples, double[]> validate =
                samples -> accuracies(classifier, samples, usedGroups, foldOf, training, classes);
        double[] random;
        try (INDArray control = randomFeatures.apply(used)) {
            random = validate.apply(Samples.of(control).withLabels(names));
        }
        return Optional.of(new Validation(rows.length, validate.apply(encoded), random, validate.apply(raw)));
    }

    private static int[] apartFrom(int fold, int[] foldOf, Samples samples) {
        int[] heldOut = IntStream.range(0, foldOf.length)
                .filter(row -> foldOf[row] == fold)
                .toArray();
        return IntStream.range(0, foldOf.length)
                .filter(row ->
                        foldOf[row] != fold && Arrays.stream(heldOut).noneMatch(other -> samples.overlap(row, other)))
                .toArray();
    }

    private static double[] accuracies(
            LinearClassifier classifier,
            Samples sorted,
            long[] groups,
            int[] foldOf,
            int[][] training,
            List<String> classes) {
        double[] accuracies = new double[training.length];
        Arrays.setAll(accuracies, fold -> {
            int[] rows = training[fold];
            Samples train = sorted.select(rows);
            try (INDArray matrix = train.collect(UnaryOperator.identity())) {
                LinearClassifier.Fit fit = classifier.fit(matrix, train.oneHotLabels(classes), select(groups, rows));
                return Accuracy.of(sorted.filter(row -> foldOf[row] == fold), classes, fit::predict)
                        .overall();
            }
        });
        return accuracies;
    }

    private static long[] select(long[] groups, int[] rows) {
        return Arrays.stream(rows).mapToLong(row -> groups[row]).toArray();
    }

    /** {@return how many labelled samples took part: all, up to 3,000} */
    public int samples() {
        return samples;
    }

    /** {@return the number of folds: 5, or fewer if the classes are small} */
    public int folds() {
        return features.length;
    }

    /** {@return the mean accuracy over the folds, on the features} */
    public double accuracy() {
        return StatUtils.mean(features);
    }

    /** {@return the standard deviation of the accuracy over the folds} */
    public double spread() {
        return Math.sqrt(StatUtils.variance(features));
    }

    /** {@return the mean accuracy over the same folds, on the same network with random filters} */
    public double randomFilterAccuracy() {
        return StatUtils.mean(random);
    }

    /** {@return the standard deviation of the accuracy with random filters} */
    public double randomFilterSpread() {
        return Math.sqrt(StatUtils.variance(random));
    }

    /** {@return the mean accuracy over the same folds, on the raw input} */
    public double rawAccuracy() {
        return StatUtils.mean(raw);
    }

    /** {@return the standard deviation of the accuracy on the raw input} */
    public double rawSpread() {
        return Math.sqrt(StatUtils.variance(raw));
    }
}
