package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.LabelSpreading;
import org.psd4j.model.LinearClassifier;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Folds;
import org.psd4j.zoo.data.Samples;

/**
 * The folds on which a classifier and its controls are compared. Equal samples, or those of a {@link Samples#groups
 * group}, share a fold, and no window is trained on that overlaps a held-out one. Rows count the labelled samples.
 */
final class Folding {
    private static final int FOLDS = 5;
    static final int MOST_SAMPLES = 3000;

    /** With more scores than this, one for each sample and class, the first fold's regularisation serves all. */
    private static final int MOST_SCORES_TO_SEARCH = 50_000;

    private final Samples labelled;
    private final List<String> classes;
    private final int[] labels;
    private final long[] groups;
    private final int[] rows;

    // These hold places in the rows, for each fold.
    private final int[][] heldOut;
    private final int[][] training;

    /** How one method did: its accuracy on each fold, in percent, and the places at which it was right. */
    @SuppressWarnings("ArrayRecordComponent")
    record Trial(double[] accuracies, BitSet right) {
        double accuracy() {
            return StatUtils.mean(accuracies);
        }

        double deviation() {
            return Math.sqrt(StatUtils.variance(accuracies));
        }

        /** McNemar's test: whether the lead is more than 1.64 standard errors, which chance gives one time in 20. */
        boolean clearlyBeats(Trial other) {
            BitSet differing = (BitSet) right.clone();
            differing.xor(other.right);
            return right.cardinality() - other.right.cardinality() > 1.64 * Math.sqrt(differing.cardinality());
        }
    }

    private Folding(Samples labelled, long[] groups, long seed) {
        this.labelled = labelled;
        this.groups = groups;
        classes = labelled.classNames();
        labels = labelled.classIndices(classes);
        rows = Arrays.stream(Draws.permutation(labels.length, Draws.at(seed)))
                .limit(MOST_SAMPLES)
                .boxed()
                .sorted(Comparator.comparingInt(row -> labels[row]))
                .mapToInt(Integer::intValue)
                .toArray();
        long[] usedGroups = groupsOf(rows);
        // A person or a stretch of a log may hold every class, whereas equal samples have one.
        int groupsPerFold = labelled.groups().isPresent() ? 1 : classes.size();
        int folds = (int) Math.min(FOLDS, Arrays.stream(usedGroups).distinct().count() / groupsPerFold);
        // The samples are sorted by class, so dealing them out as one stratum gives each fold its share of each class.
        int[] foldOf = Folds.assign(usedGroups, new int[rows.length], Math.max(1, folds));
        heldOut = new int[folds][];
        training = new int[folds][];
        Arrays.setAll(
                heldOut,
                fold -> IntStream.range(0, rows.length)
                        .filter(at -> foldOf[at] == fold)
                        .toArray());
        Arrays.setAll(
                training,
                fold -> IntStream.range(0, rows.length)
                        .filter(at -> foldOf[at] != fold && !overlapsFold(rows[at], rowsAt(heldOut[fold])))
                        .toArray());
    }

    /** Returns nothing with fewer than two groups a class. */
    static Optional<Folding> of(Samples labelled, long[] groups, long seed) {
        return Optional.of(new Folding(labelled, groups, seed))
                .filter(folding -> folding.training.length >= 2
                        && Arrays.stream(folding.training).allMatch(some -> some.length > 0));
    }

    /** Returns the rows that take part. The features that the other methods take are theirs, in this order. */
    int[] rows() {
        return rows.clone();
    }

    /** Cross-validates a classifier of the labels alone. */
    Trial labelledOnly(LinearClassifier classifier, INDArray features) {
        LinearClassifier[] current = {classifier};
        return run(features, fold -> {
            int[] some = rowsAt(training[fold]);
            try (INDArray matrix = Nd4j.pullRows(features, 1, training[fold], 'c')) {
                LinearClassifier.Fit fit =
                        current[0].fit(matrix, labelled.select(some).oneHotLabels(classes), groupsOf(some));
                if (rows.length * classes.size() > MOST_SCORES_TO_SEARCH) {
                    current[0] = classifier.regularization(fit.regularization());
                }
                return fit;
            }
        });
    }

    /**
     * Cross-validates spreading. The graph loses the labels of the fold, and of whatever else it must not be trained
     * on.
     *
     * @param inGraph each labelled sample's row in the graph
     */
    Trial spread(LinearClassifier classifier, INDArray features, LabelSpreading graph, int[] inGraph) {
        return run(features, fold -> {
            int[] own = rowsAt(heldOut[fold]);
            Set<Long> ownGroups = Arrays.stream(groupsOf(own)).boxed().collect(Collectors.toSet());
            return graph.holdingOut(IntStream.range(0, labels.length)
                            .filter(row -> ownGroups.contains(groups[row]) || overlapsFold(row, own))
                            .map(row -> inGraph[row])
                            .toArray())
                    .fit(classifier);
        });
    }

    private Trial run(INDArray features, IntFunction<LinearClassifier.Fit> fitWithout) {
        Trial trial = new Trial(new double[heldOut.length], new BitSet());
        for (int fold = 0; fold < heldOut.length; fold++) {
            int[] places = heldOut[fold];
            try (INDArray matrix = Nd4j.pullRows(features, 1, places, 'c')) {
                int[] predicted = fitWithout.apply(fold).predict(matrix);
                int before = trial.right().cardinality();
                IntStream.range(0, places.length)
                        .filter(at -> predicted[at] == labels[rows[places[at]]])
                        .forEach(at -> trial.right().set(places[at]));
                trial.accuracies()[fold] = 100.0 * (trial.right().cardinality() - before) / places.length;
            }
        }
        return trial;
    }

    private boolean overlapsFold(int row, int[] fold) {
        return Arrays.stream(fold).anyMatch(other -> labelled.overlap(row, other));
    }

    private int[] rowsAt(int[] places) {
        return Arrays.stream(places).map(at -> rows[at]).toArray();
    }

    private long[] groupsOf(int[] some) {
        return Arrays.stream(some).mapToLong(row -> groups[row]).toArray();
    }
}
