package org.psd4j.examples.internal;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.LinearClassifier;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/** Labelled samples to fit a classifier to, and others to measure it on. */
public record Split(Samples train, Samples test) {

    /** Draws, from each class, {@code train} samples and then up to {@code test} others. One is always left to test. */
    public static Split draw(Samples all, int train, int test, long seed) {
        int[] classes = all.classIndices(all.classNames());
        int[] sizes = new int[all.classNames().size()];
        Arrays.stream(classes).forEach(label -> sizes[label]++);
        int[] taken = new int[sizes.length];
        int[] rank = new int[classes.length];
        for (int row : Draws.permutation(classes.length, Draws.at(seed))) {
            rank[row] = taken[classes[row]]++ - Math.min(train, sizes[classes[row]] - 1);
        }
        return new Split(all.filter(row -> rank[row] < 0), all.filter(row -> rank[row] >= 0 && rank[row] < test));
    }

    /** Holds out a third of the training samples, for choosing settings without looking at the test samples. */
    public Split validation(long seed) {
        return draw(train, 2 * train.size() / train.classNames().size() / 3, Integer.MAX_VALUE, seed);
    }

    public LinearClassifier.Fit fit(LinearClassifier classifier, UnaryOperator<INDArray> features) {
        try (INDArray matrix = train.collect(features)) {
            return classifier.fit(matrix, train.oneHotLabels(train.classNames()));
        }
    }

    /** Fits a classifier to the features of the training samples, and runs it on those of the test samples. */
    public Accuracy accuracy(LinearClassifier classifier, UnaryOperator<INDArray> features) {
        LinearClassifier.Fit fit = fit(classifier, features);
        return Accuracy.of(
                test,
                train.classNames(),
                batch -> fit.predict(features.apply(batch).reshape('c', batch.size(0), -1)));
    }
}
