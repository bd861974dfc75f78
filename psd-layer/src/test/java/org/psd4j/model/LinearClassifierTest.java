package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.softmax;

import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.spi.Draws;

class LinearClassifierTest {
    private static final Map<String, LinearClassifier> KINDS = Map.of(
            "logistic", LinearClassifier.logistic(), "svm", LinearClassifier.svm(), "ridge", LinearClassifier.ridge());

    /** Three noisy clusters, far from the origin. */
    private static INDArray clusters(DataType type, long seed, int samples, int width) {
        return oneHot(type, samples, 3)
                .mmul(gaussian(type, 1, 3, width))
                .addi(gaussian(type, seed, samples, width))
                .addi(4);
    }

    @ParameterizedTest
    @CsvSource({
        "logistic,8,FLOAT",
        "svm,8,FLOAT",
        "ridge,8,DOUBLE",
        "logistic,90,FLOAT",
        "svm,2100,FLOAT",
        "ridge,90,DOUBLE"
    })
    void theGradientVanishesAtTheFitInPrimalAndDual(String kind, int width, DataType type) {
        INDArray x = clusters(type, 2, 60, width).dup('c');
        INDArray labels = oneHot(type, 60, 3);
        MultiLayerNetwork network =
                network(defaults().dataType(DataType.DOUBLE), InputType.feedForward(width), softmax(3));
        KINDS.get(kind).regularization(0.05).fit(x, labels).copyTo(network.getOutputLayer());
        INDArray features = x.castTo(DataType.DOUBLE);
        INDArray scores = features.mmul(network.getParam("0_W")).addRowVector(network.getParam("0_b"));
        INDArray signs = labels.castTo(DataType.DOUBLE).mul(2).sub(1);
        INDArray slopes =
                switch (kind) {
                    case "logistic" -> network.output(features).sub(labels.castTo(DataType.DOUBLE));
                    case "svm" ->
                        Transforms.relu(scores.mul(signs).rsub(1)).mul(signs).mul(-2);
                    default -> scores.sub(signs).mul(2);
                };
        INDArray centred = features.subRowVector(features.mean(0)).transpose();
        INDArray gradient =
                centred.mmul(slopes).div(60).add(network.getParam("0_W").mul(0.05));
        assertThat(gradient.norm2Number().doubleValue())
                .isLessThan(1e-4 * centred.mmul(signs).div(60).norm2Number().doubleValue());
        assertThat(slopes.mean(0).amaxNumber().doubleValue()).isLessThan(2e-4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"logistic", "svm", "ridge"})
    void theChosenRegularisationGeneralisesAndFollowsTheFeaturesScale(String kind) {
        INDArray x = clusters(DataType.FLOAT, 2, 45, 20);
        LinearClassifier.Fit fit = KINDS.get(kind).fit(x, oneHot(DataType.FLOAT, 45, 3));
        int[] predicted = fit.predict(clusters(DataType.FLOAT, 3, 300, 20));
        assertThat(IntStream.range(0, 300)
                        .filter(row -> predicted[row] == row % 3)
                        .count())
                .isGreaterThan(285);
        assertThat(KINDS.get(kind).fit(x.mul(64), oneHot(DataType.FLOAT, 45, 3)).regularization())
                .isCloseTo(4096 * fit.regularization(), withinPercentage(0.1));
    }

    @Test
    void copiesOfARowDoNotMakeMemorisingLookGood() {
        INDArray noise = gaussian(DataType.FLOAT, 5, 60, 50);
        INDArray labels = oneHot(DataType.FLOAT, 60, 2);
        INDArray copies = Nd4j.vstack(noise, noise, noise);
        INDArray copiedLabels = Nd4j.vstack(labels, labels, labels);
        // Shuffling puts a row's copies at unrelated places, so that dealing rows out in turn would part them.
        int[] order = Draws.permutation(180, Draws.at(1));
        INDArray x = copies.getRows(order);
        INDArray y = copiedLabels.getRows(order);
        LinearClassifier ridge = LinearClassifier.ridge();
        double parted = ridge.fit(x, y, LongStream.range(0, 180).toArray()).regularization();
        double together = ridge.fit(
                        x, y, IntStream.of(order).mapToLong(row -> row % 60).toArray())
                .regularization();
        assertThat(ridge.fit(x, y).regularization()).isEqualTo(together).isGreaterThan(10 * parted);
    }

    @Test
    void oneSampleAClassIsEnough() {
        INDArray x = clusters(DataType.FLOAT, 2, 3, 20);
        assertThat(LinearClassifier.logistic()
                        .fit(x, oneHot(DataType.FLOAT, 3, 3))
                        .predict(x))
                .containsExactly(0, 1, 2);
    }

    @Test
    void badInputIsNamed() {
        LinearClassifier classifier = LinearClassifier.ridge();
        assertThatThrownBy(() -> classifier.fit(Nd4j.zeros(4, 2), oneHot(DataType.FLOAT, 3, 2)))
                .hasMessageContainingAll("[4, 2]", "[3, 2]");
        assertThatThrownBy(() -> classifier.fit(Nd4j.zeros(4, 2), oneHot(DataType.FLOAT, 4, 2), new long[3]))
                .hasMessageContaining("each of 4 samples, but got 3");
        assertThatThrownBy(() -> classifier.fit(Nd4j.zeros(4, 2), Nd4j.zeros(4, 2)))
                .hasMessageContaining("one-hot");
        assertThatThrownBy(
                        () -> classifier.fit(Nd4j.zeros(4, 2).putScalar(2, 1, Float.NaN), oneHot(DataType.FLOAT, 4, 2)))
                .hasMessageContaining("Feature 1");
    }
}
