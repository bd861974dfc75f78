package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.commons.math3.stat.StatUtils;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.nd4j.linalg.activations.impl.ActivationSoftmax;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.Wrappers;
import org.psd4j.spi.Draws;

/** One run of a {@link FineTuner}, on a copy of the network whose output layer it has fitted. */
final class Tuning {
    private static final int BATCH_SIZE = 32;

    /** The output layer starts at its optimum, so it moves at this share of the rate. */
    private static final double HEAD_SHARE = 0.1;

    /** One or two more right answers are often luck, since the best of many epochs is taken. */
    private static final int LEAST_GAIN = 3;

    private final Network network;
    private final Layer head;
    private final List<DataSet> samples;

    /** What each parameter's step is multiplied by, in the order of the network's parameters. */
    private final INDArray scales;

    /** Each held-out sample's loss, and how many were classified rightly. */
    @SuppressWarnings("ArrayRecordComponent")
    record Score(double[] losses, int right) {
        double accuracy() {
            return 100.0 * right / losses.length;
        }

        double loss() {
            return Vectors.sum(losses);
        }

        /**
         * The loss must be two standard errors lower. It also falls when scores only sharpen, so accuracy must rise
         * too.
         */
        boolean clearlyBeats(Score other) {
            double[] gains = Vectors.generate(losses.length, sample -> other.losses[sample] - losses[sample]);
            return right - other.right >= LEAST_GAIN
                    && StatUtils.mean(gains) > 2 * Math.sqrt(StatUtils.variance(gains) / gains.length);
        }
    }

    Tuning(Model original, List<DataSet> samples, double rate) {
        this.samples = samples;
        network = withAdam(Network.of(original), rate);
        head = network.head()
                .filter(layer -> layer.conf().getLayer() instanceof OutputLayer output
                        && output.hasBias()
                        && output.getActivationFn() instanceof ActivationSoftmax)
                .orElseThrow(() -> new IllegalArgumentException(
                        "Fine-tuning needs a network that ends in a softmax OutputLayer with a bias."));
        INDArray labels = Nd4j.vstack(samples.stream().map(DataSet::getLabels).toList());
        INDArray features = Nd4j.vstack(batches(samples).map(this::features).toList());
        LinearClassifier.logistic().fit(features, labels).copyTo(head);
        scales = scales();
    }

    /** A new network, so that DL4J makes its updaters from the changed configuration. */
    private static Network withAdam(Network original, double rate) {
        boolean graph = original.model() instanceof ComputationGraph;
        Network draft = Network.restore(
                graph, original.configuration(), original.model().params().dup());
        for (Layer layer : draft.layers()) {
            if (!Wrappers.isFrozen(layer) && Wrappers.innermost(layer).conf().getLayer() instanceof BaseLayer trained) {
                trained.setIUpdater(new Adam(rate));
                trained.setBiasUpdater(new Adam(rate));
            }
        }
        return Network.restore(graph, draft.configuration(), draft.model().params());
    }

    /**
     * DL4J has one rate for a layer's weights and one for its bias, but a PSD layer's filters and gains may differ in
     * size a millionfold. So each step is scaled afterwards, by the root mean square of its own parameter.
     */
    private INDArray scales() {
        INDArray values = parameters().dup();
        for (Layer layer : network.layers()) {
            double weights = 1;
            for (Map.Entry<String, INDArray> parameter : layer.paramTable().entrySet()) {
                INDArray view = parameter.getValue();
                double size = view.norm2Number().doubleValue() / Math.sqrt((double) view.length());
                // A bias of zeros takes the size of the weights before it, and a running statistic is no step at all.
                weights = size > 0 ? size : weights;
                view.assign(
                        layer.updaterDivideByMinibatch(parameter.getKey())
                                ? weights * (layer.getIndex() == head.getIndex() ? HEAD_SHARE : 1)
                                : 1);
            }
        }
        INDArray sizes = parameters().dup();
        parameters().assign(values);
        return sizes;
    }

    INDArray parameters() {
        return network.model().params();
    }

    void epoch(int epoch) {
        List<DataSet> shuffled = Arrays.stream(
                        Draws.permutation(samples.size(), Draws.at(head.conf().getSeed(), epoch)))
                .mapToObj(samples::get)
                .toList();
        INDArray before = parameters().dup();
        batches(shuffled).forEach(batch -> {
            before.assign(parameters());
            ((NeuralNetwork) network.model()).fit(batch);
            parameters().subi(before).muli(scales).addi(before);
        });
    }

    Score score(List<DataSet> heldOut) {
        INDArray scores = Nd4j.vstack(batches(heldOut)
                        .map(batch -> features(batch).mmul(head.getParam("W")))
                        .toList())
                .addiRowVector(head.getParam("b"));
        double[] losses = new double[heldOut.size()];
        int right = 0;
        double[][] rows = scores.toDoubleMatrix();
        for (int row = 0; row < rows.length; row++) {
            double own = rows[row][heldOut.get(row).outcome()];
            losses[row] = Math.log(Vectors.sum(Vectors.map(rows[row], score -> Math.exp(score - own))));
            right += own == NumberUtils.max(rows[row]) ? 1 : 0;
        }
        return new Score(losses, right);
    }

    private INDArray features(DataSet batch) {
        INDArray[] input = {batch.getFeatures().castTo(parameters().dataType())};
        return batch.getFeaturesMaskArray() == null
                ? network.inputOf(head, input)
                : network.inputOf(head, input, new INDArray[] {batch.getFeaturesMaskArray()})
                        .values();
    }

    private static Stream<DataSet> batches(List<DataSet> samples) {
        return IntStream.iterate(0, from -> from < samples.size(), from -> from + BATCH_SIZE)
                .mapToObj(from -> DataSet.merge(samples.subList(from, Math.min(samples.size(), from + BATCH_SIZE))));
    }
}
