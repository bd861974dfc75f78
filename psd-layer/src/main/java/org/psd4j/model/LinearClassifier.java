package org.psd4j.model;

import java.util.Arrays;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.classify.LinearFit;
import org.psd4j.internal.classify.Loss;
import org.psd4j.spi.Folds;

/**
 * A regularised linear classifier, fitted to convergence on fixed features, that ends as an ordinary DL4J {@link
 * OutputLayer}. It minimises the mean loss plus (regularisation / 2)·‖W‖²; the intercept is not penalised. When
 * features outnumber samples it works in the dual, on the Gram matrix.
 *
 * <pre>{@code
 * MultiLayerNetwork net = LinearClassifier.logistic().fit(features, oneHotLabels).appendTo(extractor, inputType);
 * }</pre>
 */
public final class LinearClassifier {
    private final Loss loss;
    private final @Nullable Double regularization;

    private LinearClassifier(Loss loss, @Nullable Double regularization) {
        this.loss = loss;
        this.regularization = regularization;
    }

    /** {@return multinomial logistic regression, whose scores are probabilities} */
    public static LinearClassifier logistic() {
        return new LinearClassifier(Loss.LOGISTIC, null);
    }

    /** {@return a one-against-rest SVM with the squared hinge loss} */
    public static LinearClassifier svm() {
        return new LinearClassifier(Loss.SQUARED_HINGE, null);
    }

    /** {@return least squares on targets of ±1} */
    public static LinearClassifier ridge() {
        return new LinearClassifier(Loss.SQUARED, null);
    }

    /**
     * {@return this classifier with a fixed regularisation, which is otherwise chosen by cross-validation}
     *
     * @throws IllegalArgumentException unless the strength is positive and finite
     */
    public LinearClassifier regularization(double strength) {
        if (!(strength > 0 && Double.isFinite(strength))) {
            throw new IllegalArgumentException("regularization must be positive and finite, but got " + strength + ".");
        }
        return new LinearClassifier(loss, strength);
    }

    /**
     * Fits the classifier. While the regularisation is chosen, equal rows of features stay in one fold.
     *
     * @param features [samples, width]
     * @param labels one-hot, [samples, classes]
     * @return the weights at the minimum
     * @throws IllegalArgumentException if the shapes differ from those, or a feature is NaN or infinite
     */
    public Fit fit(INDArray features, INDArray labels) {
        return fit(features, labels, () -> Folds.groupEqualSamples(features));
    }

    /**
     * Fits the classifier. While the regularisation is chosen, the samples of each group stay in one fold.
     *
     * @param features [samples, width]
     * @param labels one-hot, [samples, classes]
     * @param groups a number for each sample, shared by samples that are not independent, such as one patient's
     * @return the weights at the minimum
     * @throws IllegalArgumentException if the shapes differ from those, or a feature is NaN or infinite
     */
    public Fit fit(INDArray features, INDArray labels, long[] groups) {
        if (features.rank() == 2 && groups.length != features.size(0)) {
            throw new IllegalArgumentException(
                    "Expected a group for each of %d samples, but got %d.".formatted(features.size(0), groups.length));
        }
        return fit(features, labels, () -> groups);
    }

    private Fit fit(INDArray features, INDArray labels, Supplier<long[]> groups) {
        if (features.rank() != 2
                || labels.rank() != 2
                || features.size(0) != labels.size(0)
                || labels.size(1) < 2
                || features.length() == 0) {
            throw new IllegalArgumentException(
                    ("Expected features of [samples, width] and one-hot labels of [samples, 2 or more"
                                    + " classes], but got %s and %s.")
                            .formatted(Arrays.toString(features.shape()), Arrays.toString(labels.shape())));
        }
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return new Fit(LinearFit.of(loss, regularization, features, labels, groups));
        }
    }

    Loss loss() {
        return loss;
    }

    @Nullable
    Double fixedRegularization() {
        return regularization;
    }

    /** A fitted classifier. */
    public static final class Fit {
        private final Loss loss;
        private final double regularization;
        private final INDArray weights;
        private final INDArray bias;

        Fit(LinearFit fit) {
            loss = fit.loss();
            regularization = fit.regularization();
            weights = fit.weights();
            bias = fit.bias();
        }

        /** {@return the regularisation that was given or chosen} */
        public double regularization() {
            return regularization;
        }

        /**
         * {@return the index of the best class for each row of features, which are [batch, width]}
         *
         * @throws IllegalArgumentException if the width is not that of the fit
         */
        public int[] predict(INDArray features) {
            if (features.rank() != 2 || features.size(1) != weights.size(0)) {
                throw new IllegalArgumentException("The classifier expects [batch, %d] but got %s."
                        .formatted(weights.size(0), Arrays.toString(features.shape())));
            }
            return features.castTo(weights.dataType())
                    .mmul(weights)
                    .addiRowVector(bias)
                    .argMax(1)
                    .toIntVector();
        }

        /** {@return the configuration of the output layer: softmax for logistic regression, otherwise linear} */
        public OutputLayer layer() {
            return new OutputLayer.Builder(loss.dl4j())
                    .activation(loss == Loss.LOGISTIC ? Activation.SOFTMAX : Activation.IDENTITY)
                    .nIn(weights.size(0))
                    .nOut(weights.size(1))
                    .build();
        }

        /**
         * Copies the weights into an output layer, such as {@code net.getOutputLayer()}.
         *
         * @throws IllegalArgumentException unless the layer's weights are [width, classes]
         */
        public void copyTo(Layer outputLayer) {
            long[] found = outputLayer.getParam("W").shape();
            if (!Arrays.equals(found, weights.shape())) {
                throw new IllegalArgumentException("The classifier has weights of %s, but the layer has %s."
                        .formatted(Arrays.toString(weights.shape()), Arrays.toString(found)));
            }
            DataType type = outputLayer.getParam("W").dataType();
            outputLayer.setParam("W", weights.castTo(type));
            outputLayer.setParam(
                    "b", bias.castTo(type).reshape(outputLayer.getParam("b").shape()));
        }

        /** {@return a copy of the network that made the features, with this classifier in place of any output layer} */
        public MultiLayerNetwork appendTo(MultiLayerNetwork extractor, InputType input) {
            MultiLayerNetwork network = OutputLayers.replace(extractor, input, layer());
            copyTo(network.getOutputLayer());
            return network;
        }

        /**
         * {@return a copy of the graph that made the features, with this classifier in place of any output layer}
         *
         * @throws IllegalArgumentException unless the graph has one input and one output
         */
        public ComputationGraph appendTo(ComputationGraph extractor, InputType input) {
            ComputationGraph graph = OutputLayers.replace(extractor, input, layer());
            copyTo(graph.getOutputLayer(0));
            return graph;
        }
    }
}
