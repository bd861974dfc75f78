package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Preprocessing;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/**
 * Cross-validated accuracy in percent, of a classifier on the features and of the same on the raw input. Each fold
 * chooses its own regularisation. Pretraining has seen the held-out samples, but never their labels.
 */
public final class Validation {
    private static final int FOLDS = 5;
    private static final int MOST_SAMPLES = 3000;

    private final int samples;
    private final double[] features;
    private final double[] raw;

    private Validation(int samples, double[] features, double[] raw) {
        this.samples = samples;
        this.features = features;
        this.raw = raw;
    }

    static Optional<Validation> of(
            LinearClassifier classifier, Samples labelled, INDArray features, Preprocessing preprocessing, long seed) {
        List<String> classes = labelled.classNames();
        int[] labels = labelled.classIndices(classes);
        int[] rows = Arrays.stream(Draws.permutation(labels.length, Draws.at(seed)))
                .limit(MOST_SAMPLES)
                .boxed()
                .sorted(Comparator.comparingInt(row -> labels[row]))
                .mapToInt(Integer::intValue)
                .toArray();
        if (rows.length < 2 * classes.size()) {
            return Optional.empty();
        }
        Samples used = labelled.select(rows);
        List<String> names =
                IntStream.range(0, rows.length).mapToObj(used::label).toList();
        return Optional.of(new Validation(
                rows.length,
                folds(classifier, Samples.of(features).select(rows).withLabels(names), classes),
                folds(
                        classifier,
                        used.cached(batch -> preprocessing.apply(batch).reshape(batch.size(0), -1)),
                        classes)));
    }

    /** The samples are sorted by class, so dealing them out in turn gives each fold its share of each. */
    private static double[] folds(LinearClassifier classifier, Samples sorted, List<String> classes) {
        int folds = Math.min(FOLDS, sorted.size() / classes.size());
        return IntStream.range(0, folds)
                .mapToDouble(fold -> {
                    Samples train = sorted.filter(row -> row % folds != fold);
                    try (INDArray matrix = train.collect(UnaryOperator.identity())) {
                        LinearClassifier.Fit fit = classifier.fit(matrix, train.oneHotLabels(classes));
                        return Accuracy.of(sorted.filter(row -> row % folds == fold), classes, fit::predict)
                                .overall();
                    }
                })
                .toArray();
    }

    /** Returns how many labelled samples took part: all, up to 3,000. */
    public int samples() {
        return samples;
    }

    public int folds() {
        return features.length;
    }

    public double accuracy() {
        return StatUtils.mean(features);
    }

    /** Returns the standard deviation over the folds. */
    public double spread() {
        return Math.sqrt(StatUtils.variance(features));
    }

    public double rawAccuracy() {
        return StatUtils.mean(raw);
    }

    public double rawSpread() {
        return Math.sqrt(StatUtils.variance(raw));
    }
}
