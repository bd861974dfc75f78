package org.psd4j.examples.internal.experiments;

import java.util.List;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.examples.internal.Split;
import org.psd4j.model.LinearClassifier;
import org.psd4j.zoo.Accuracy;
import org.psd4j.zoo.data.Samples;

/** Draws of a few labels a class, with held-out images to measure a classifier's error on. */
final class LabelDraws {
    private final List<String> classes;
    private final Samples pool;
    private final long seed;
    private final int draws;

    /** Labels come from {@code pool}. */
    LabelDraws(Samples pool, int draws, long seed) {
        this.classes = pool.classNames();
        this.pool = pool;
        this.draws = draws;
        this.seed = seed;
    }

    /** The features of labelled samples, computed once. */
    record Features(INDArray values, Samples samples) {
        static Features of(Samples samples, UnaryOperator<INDArray> encode) {
            return new Features(samples.collect(encode), samples);
        }
    }

    /**
     * Returns the error on each held-out set, in percent, as a mean over the draws. With 1,000 labels a class, the
     * first draw's cross-validation sets the regularisation for all.
     */
    double[] errors(
            LinearClassifier classifier, UnaryOperator<INDArray> encode, int labelsPerClass, List<Features> heldOut) {
        double[] errors = new double[heldOut.size()];
        LinearClassifier current = classifier;
        for (int draw = 0; draw < draws; draw++) {
            LinearClassifier.Fit fit =
                    Split.draw(pool, labelsPerClass, 0, seed * 1000 + draw).fit(current, encode);
            current = labelsPerClass >= 1000 ? classifier.regularization(fit.regularization()) : classifier;
            for (int set = 0; set < errors.length; set++) {
                Features features = heldOut.get(set);
                Accuracy accuracy = Accuracy.of(
                        features.samples().classIndices(classes), fit.predict(features.values()), classes.size());
                errors[set] += (100 - accuracy.overall()) / draws;
            }
        }
        return errors;
    }
}
