package org.psd4j.zoo;

import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;

/** How predictions compare with the truth. Accuracies are percentages. */
public final class Accuracy {
    private static final int LONGEST_LIST = 300;

    private final long[][] confusions;

    private Accuracy(int classes) {
        confusions = new long[classes][classes];
    }

    /** {@return the comparison of two equally long arrays of class indices} */
    public static Accuracy of(int[] truth, int[] predicted, int classes) {
        Accuracy accuracy = new Accuracy(classes);
        IntStream.range(0, truth.length).forEach(sample -> accuracy.confusions[truth[sample]][predicted[sample]]++);
        return accuracy;
    }

    /**
     * {@return the accuracy of a classifier, which gives a class index for each sample of a batch}
     *
     * @throws IllegalArgumentException if a sample's label is not one of the classes
     */
    public static Accuracy of(Samples samples, List<String> classNames, Function<INDArray, int[]> classifier) {
        int[] truth = samples.classIndices(classNames);
        for (int row = 0; row < truth.length; row++) {
            if (truth[row] < 0) {
                throw new IllegalArgumentException(
                        "Sample %s has the label \"%s\", which is not one of the model's classes: %s."
                                .formatted(
                                        String.join(" ", samples.id(row)),
                                        samples.label(row),
                                        StringUtils.abbreviate(String.join(", ", classNames), LONGEST_LIST)));
            }
        }
        int[] predicted = new int[truth.length];
        samples.forEachBatch(
                (batch, from) -> System.arraycopy(classifier.apply(batch), 0, predicted, from, (int) batch.size(0)));
        return of(truth, predicted, classNames.size());
    }

    /**
     * {@return the accuracy of a model on labelled samples}
     *
     * @throws IllegalArgumentException if a sample's label is not one of the model's classes
     * @throws IllegalStateException if the model has no classifier
     */
    public static Accuracy of(Samples labelled, PsdModel model) {
        Samples samples = labelled.as(model.preprocessing().inputType());
        model.scores(samples.read(0)); // says so if there is no classifier
        return of(
                samples,
                model.classNames(),
                batch -> model.scores(batch).argMax(1).toIntVector());
    }

    /** {@return the percentage of all samples that were classified rightly} */
    public double overall() {
        long right = IntStream.range(0, confusions.length)
                .mapToLong(c -> confusions[c][c])
                .sum();
        return 100.0
                * (double) right
                / (double)
                        Arrays.stream(confusions).flatMapToLong(Arrays::stream).sum();
    }

    /** {@return the mean of the classes' own accuracies, over the classes that have samples} */
    public double meanOverClasses() {
        return IntStream.range(0, confusions.length)
                .mapToDouble(c -> 100.0
                        * (double) confusions[c][c]
                        / (double) Arrays.stream(confusions[c]).sum())
                .filter(Double::isFinite)
                .average()
                .orElse(Double.NaN);
    }

    /** {@return the accuracy of always guessing the commonest class, as a control} */
    public double ofMajority() {
        LongSummaryStatistics sizes = Arrays.stream(confusions)
                .mapToLong(row -> Arrays.stream(row).sum())
                .summaryStatistics();
        return 100.0 * (double) sizes.getMax() / (double) sizes.getSum();
    }

    /** {@return how many samples of one class were given another} */
    public long count(int truth, int predicted) {
        return confusions[truth][predicted];
    }
}
