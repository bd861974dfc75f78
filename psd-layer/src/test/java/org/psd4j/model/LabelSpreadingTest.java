package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

class LabelSpreadingTest {
    private static final LinearClassifier LOGISTIC = LinearClassifier.logistic();

    /** Clusters in 20 columns, each stretched along a direction of its own, so that one label misplaces its centre. */
    private static INDArray clusters(int[] classes, long seed) {
        Random random = new Random(seed);
        float[][] rows = new float[classes.length][20];
        for (int row = 0; row < rows.length; row++) {
            for (int column = 0; column < 20; column++) {
                rows[row][column] = (float) (0.3 * random.nextGaussian());
            }
            rows[row][classes[row]] += 2;
            rows[row][10 + classes[row] % 2] += (float) (2 * random.nextGaussian());
        }
        return Nd4j.createFromArray(rows);
    }

    private static int[] classes(int... sizes) {
        return IntStream.range(0, sizes.length)
                .flatMap(label -> IntStream.range(0, sizes[label]).map(any -> label))
                .toArray();
    }

    private static int[] firstOfEach(int[] classes, int count, int known) {
        int[] taken = new int[10];
        return Arrays.stream(classes)
                .map(label -> label < known && taken[label]++ < count ? label : LabelSpreading.UNLABELLED)
                .toArray();
    }

    private static double accuracy(LinearClassifier.Fit fit, int[] truth) {
        int[] found = fit.predict(clusters(truth, 99));
        return 100.0
                * IntStream.range(0, truth.length)
                        .filter(row -> found[row] == truth[row])
                        .count()
                / truth.length;
    }

    /** Returns the mean gain over the labels alone, on new samples of the given classes. */
    private static double gain(int[] pool, int known, int[] test) {
        return IntStream.range(0, 4)
                .mapToDouble(seed -> {
                    INDArray features = clusters(pool, seed);
                    int[] labels = firstOfEach(pool, 3, known);
                    int[] rows = IntStream.range(0, labels.length)
                            .filter(row -> labels[row] >= 0)
                            .toArray();
                    INDArray oneHot = Nd4j.zeros(rows.length, known);
                    IntStream.range(0, rows.length).forEach(at -> oneHot.putScalar(at, labels[rows[at]], 1));
                    return accuracy(LabelSpreading.over(features, labels).fit(LOGISTIC), test)
                            - accuracy(LOGISTIC.fit(features.getRows(rows), oneHot), test);
                })
                .average()
                .orElseThrow();
    }

    @Test
    void spreadingBeatsTheLabelsAlone() {
        int[] pool = classes(200, 200, 200, 200);
        assertThat(gain(pool, 4, pool)).isGreaterThan(1.5);
    }

    @Test
    void itDoesNoHarmWhenClassesAreVeryUnequal() {
        int[] pool = classes(1000, 200, 40, 20);
        assertThat(gain(pool, 4, pool)).isGreaterThanOrEqualTo(0);
    }

    @Test
    void itDoesNoHarmWhenHalfOfTheSamplesBelongToNoClass() {
        assertThat(gain(classes(150, 150, 150, 150, 150, 150, 150, 150), 4, classes(200, 200, 200, 200)))
                .isGreaterThanOrEqualTo(0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-12, 1, 1e12})
    void everyClassifierWorksAtAnyScaleAndOffset(double scale) {
        int[] truth = classes(100, 100, 100);
        INDArray features = clusters(truth, 1).addi(5).muli(scale);
        LabelSpreading graph = LabelSpreading.over(features, firstOfEach(truth, 10, 3));
        for (LinearClassifier classifier : List.of(LOGISTIC, LinearClassifier.svm(), LinearClassifier.ridge())) {
            int[] found = graph.fit(classifier).predict(features);
            assertThat(IntStream.range(0, 300)
                            .filter(row -> found[row] != truth[row])
                            .count())
                    .isLessThan(6);
        }
        assertThat(graph.fit(LOGISTIC.regularization(scale * scale)).regularization() / scale / scale)
                .isCloseTo(1, within(1e-9));
    }

    @Test
    void aHeldOutLabelLeavesNoTrace() {
        int[] truth = classes(60, 60);
        INDArray features = clusters(truth, 1);
        int[] labels = firstOfEach(truth, 3, 2);
        int[] wrong = labels.clone();
        wrong[0] = 1;
        assertThat(LabelSpreading.over(features, wrong)
                        .holdingOut(0)
                        .fit(LOGISTIC)
                        .regularization())
                .isEqualTo(LabelSpreading.over(features, labels)
                        .holdingOut(0)
                        .fit(LOGISTIC)
                        .regularization())
                .isNotEqualTo(LabelSpreading.over(features, wrong).fit(LOGISTIC).regularization());
    }

    @Test
    void suggestionsCoverTheClustersThatLabelsDoNot() {
        int[] truth = classes(300, 100, 100, 50);
        INDArray features = clusters(truth, 1)
                .get(NDArrayIndex.all(), NDArrayIndex.interval(0, 5))
                .dup();
        assertThat(Arrays.stream(LabelSpreading.over(features, firstOfEach(truth, 0, 0))
                                .suggest(6))
                        .map(row -> truth[row]))
                .contains(0, 1, 2, 3);
        assertThat(Arrays.stream(LabelSpreading.over(features, firstOfEach(truth, 30, 2))
                                .suggest(2))
                        .map(row -> truth[row]))
                .containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void equalSamplesStillGiveDistinctSuggestions() {
        assertThat(LabelSpreading.over(Nd4j.ones(5, 3), new int[] {-1, 0, -1, -1, 1})
                        .suggest(3))
                .containsExactlyInAnyOrder(0, 2, 3);
    }

    @Test
    void aLargeSetIsSampledWithAllItsLabels() {
        int[] labels = new int[100_000];
        Arrays.setAll(labels, row -> row % 9999 == 0 ? row % 2 : LabelSpreading.UNLABELLED);
        BitSet asked = new BitSet();
        LinearClassifier.Fit fit = LabelSpreading.over(
                        rows -> {
                            Arrays.stream(rows).forEach(asked::set);
                            return clusters(
                                    Arrays.stream(rows).map(row -> row % 2).toArray(), 1);
                        },
                        labels,
                        1)
                .fit(LOGISTIC);
        assertThat(asked.cardinality()).isEqualTo(20_000);
        assertThat(IntStream.range(0, 11).map(at -> 9999 * at)).allMatch(asked::get);
        assertThat(accuracy(fit, classes(100, 100))).isGreaterThan(97);
    }

    @Test
    void mistakesAreNamed() {
        INDArray features = clusters(classes(3, 3), 1);
        int[] none = firstOfEach(classes(3, 3), 0, 0);
        assertThatThrownBy(() -> LabelSpreading.over(features, new int[2])).hasMessageContaining("[6, 20]");
        assertThatThrownBy(() -> LabelSpreading.over(features, none).fit(LOGISTIC))
                .hasMessageContaining("two or more classes");
        assertThatThrownBy(() -> LabelSpreading.over(features, none).suggest(7)).hasMessageContaining("1 to 6");
        assertThatThrownBy(() -> LabelSpreading.over(features.putScalar(3, Double.NaN), none))
                .hasMessageContaining("NaN");
    }
}
