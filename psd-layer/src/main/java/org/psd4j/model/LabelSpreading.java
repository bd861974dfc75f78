package org.psd4j.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.classify.LinearFit;
import org.psd4j.internal.classify.Spreading;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Draws;

/**
 * Makes the most of a few labels among many samples, with any features. It joins each sample to its nearest neighbours,
 * and then fits a classifier to the labels as they spread along those links, or suggests which samples to label next.
 *
 * <pre>{@code
 * LinearClassifier.Fit fit = LabelSpreading.over(features, labels).fit(LinearClassifier.logistic());
 * }</pre>
 *
 * <p>Time and memory are bounded: it keeps 256 principal components of at most 20,000 samples, which are drawn at
 * random. Up to half of them are labelled ones. Instances are immutable.
 */
public final class LabelSpreading {
    /** The label of a sample whose class is not known. */
    public static final int UNLABELLED = -1;

    /** The most samples that one call can {@link #suggest}. */
    public static final int MOST_SUGGESTIONS = 5000;

    private static final int MOST_SAMPLES = 20_000;
    private static final int COMPONENTS = 256;
    private static final int ITERATIONS = 2;

    /** Features are asked for about this many values at a time, and the first such batch gives the components. */
    private static final int BATCH_VALUES = 1 << 25;

    private final Reduced samples;
    private final int[] labels;
    private final int classes;
    private final BitSet hidden;

    /** The samples in the graph, by their rows. It holds their components divided by the scale. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Reduced(int[] rows, PrincipalComponents components, double scale, Spreading graph, long seed) {}

    private LabelSpreading(Reduced samples, int[] labels, int classes, BitSet hidden) {
        this.samples = samples;
        this.labels = labels;
        this.classes = classes;
        this.hidden = hidden;
    }

    /**
     * Builds the graph of features that are in memory.
     *
     * @param features [samples, width]
     * @param labels each sample's class from 0, or {@link #UNLABELLED}
     * @return the graph
     * @throws IllegalArgumentException unless there is a row of finite features for each label
     */
    public static LabelSpreading over(INDArray features, int[] labels) {
        requireRows(features, labels.length);
        return over(rows -> Nd4j.pullRows(features, 1, rows, 'c'), labels, 1);
    }

    /**
     * Builds the graph of features that are computed as they are needed.
     *
     * @param features gives [rows, width] for some rows
     * @param labels each sample's class from 0, or {@link #UNLABELLED}
     * @return the graph
     * @throws IllegalArgumentException if there are fewer than two samples, or a feature is not finite
     */
    public static LabelSpreading over(Function<int[], INDArray> features, int[] labels, long seed) {
        if (labels.length < 2 || Arrays.stream(labels).anyMatch(label -> label < UNLABELLED)) {
            throw new IllegalArgumentException("Expected two or more labels, each a class from 0 or UNLABELLED.");
        }
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new LabelSpreading(
                    reduce(features, draw(labels, seed), seed),
                    labels.clone(),
                    NumberUtils.max(labels) + 1,
                    new BitSet());
        }
    }

    /** Returns the rows for the graph, in random order. */
    private static int[] draw(int[] labels, long seed) {
        int[] order = Draws.permutation(labels.length, Draws.at(seed));
        int labelled = (int) Math.min(
                MOST_SAMPLES / 2,
                Arrays.stream(labels).filter(label -> label >= 0).count());
        int[] room = {labelled, MOST_SAMPLES - labelled};
        return Arrays.stream(order)
                .filter(row -> room[labels[row] >= 0 ? 0 : 1]-- > 0)
                .toArray();
    }

    private static Reduced reduce(Function<int[], INDArray> features, int[] rows, long seed) {
        int perBatch = (int) Math.max(
                2 * COMPONENTS,
                BATCH_VALUES / features.apply(new int[] {rows[0]}).length());
        Kernels kernels = Kernels.forType(DataType.FLOAT);
        List<Matrix> parts = new ArrayList<>();
        PrincipalComponents components = null;
        double scale = 1;
        for (int from = 0; from < rows.length; from += perBatch) {
            int to = Math.min(rows.length, from + perBatch);
            Arrays.sort(rows, from, to); // files are read fastest in order
            INDArray batch = features.apply(Arrays.copyOfRange(rows, from, to));
            requireRows(batch, to - from);
            if (components == null) {
                components = PrincipalComponents.of(batch, COMPONENTS, ITERATIONS);
                double variance = Vectors.sum(components.variances());
                scale = variance > 0 ? Math.sqrt(variance) : 1;
            }
            parts.add(kernels.arrays().samples(components.encode(batch).divi(scale)));
        }
        Matrix all = kernels.stack(parts);
        if (!Double.isFinite(all.sum())) {
            throw new IllegalArgumentException("The features hold NaN or infinity.");
        }
        return new Reduced(rows, Objects.requireNonNull(components), scale, new Spreading(all), seed);
    }

    private static void requireRows(INDArray features, int rows) {
        if (features.rank() != 2 || features.size(0) != rows) {
            throw new IllegalArgumentException(
                    "Expected features of [%d, width], but got %s.".formatted(rows, Arrays.toString(features.shape())));
        }
    }

    /**
     * Holds samples out, as a fold of a cross-validation does.
     *
     * @return the same graph, in which these samples have no labels, and no classifier is fitted to them
     */
    public LabelSpreading holdingOut(int... rows) {
        int[] rest = labels.clone();
        BitSet more = (BitSet) hidden.clone();
        for (int row : rows) {
            rest[row] = UNLABELLED;
            more.set(row);
        }
        return new LabelSpreading(samples, rest, classes, more);
    }

    /**
     * Spreads the labels, and fits a classifier to all samples, each weighted by the confidence in its class. Unless
     * the classifier has a fixed regularisation, that follows from the weights and the features' variance.
     *
     * @return a classifier of the features themselves
     * @throws IllegalStateException unless there are labels, and two or more classes
     */
    public LinearClassifier.Fit fit(LinearClassifier classifier) {
        int[] known = labelsInGraph();
        if (classes < 2 || NumberUtils.max(known) < 0) {
            throw new IllegalStateException("Spreading needs labels of two or more classes.");
        }
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            Spreading.Guesses guesses = samples.graph().guess(known, classes);
            IntStream.range(0, known.length)
                    .filter(at -> hidden.get(samples.rows()[at]))
                    .forEach(at -> guesses.weights()[at] = 0);
            double square = samples.scale() * samples.scale();
            Double fixed = classifier.fixedRegularization();
            LinearFit small = samples.graph()
                    .fit(classifier.loss(), fixed == null ? null : fixed / square, known, guesses, classes);
            INDArray axes = samples.components().axes();
            INDArray weights =
                    axes.mmul(small.weights().castTo(axes.dataType())).divi(samples.scale());
            INDArray bias = small.bias()
                    .castTo(axes.dataType())
                    .sub(samples.components().mean().mmul(weights));
            return new LinearClassifier.Fit(
                    new LinearFit(small.loss(), small.regularization() * square, weights, bias));
        }
    }

    /**
     * Chooses the samples that are most worth labelling: typical ones, from the regions that no label covers yet.
     *
     * @return the rows of that many unlabelled samples, starting with those that stand for the most others
     * @throws IllegalArgumentException if the count is below 1, or above 5,000 or the number of unlabelled samples
     */
    public int[] suggest(int count) {
        int[] known = labelsInGraph();
        long most = Math.min(
                MOST_SUGGESTIONS,
                Arrays.stream(known).filter(label -> label < 0).count());
        if (count < 1 || count > most) {
            throw new IllegalArgumentException("The count must be from 1 to %d, but got %d.".formatted(most, count));
        }
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return Arrays.stream(samples.graph().suggest(known, count, Draws.at(samples.seed(), 1)))
                    .map(at -> samples.rows()[at])
                    .toArray();
        }
    }

    private int[] labelsInGraph() {
        return Arrays.stream(samples.rows()).map(row -> labels[row]).toArray();
    }
}
