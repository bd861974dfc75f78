package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.Input;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.FrontEnd;
import org.psd4j.zoo.internal.NetworkLayers;
import org.psd4j.zoo.internal.Stacks;

/**
 * Fits an anomaly network's whitening and dictionary. With one active unit the dictionary is its own exact predictor,
 * so equation 4 is ‖u − zb‖² alone, and training can alternate between exact codes and exact atoms.
 * Gradient steps do badly here: the atoms are nearly parallel, and a few come to win every sample.
 */
final class AnomalyFit implements ScoreFit {
    /** Whitening takes time as the cube of the width. */
    private static final int MOST_VALUES = 2048;

    private static final int LEAST_SAMPLES = 8;

    /** With more atoms than one for this many samples, they learn the samples' noise. */
    private static final int SAMPLES_PER_UNIT = 4;

    /** A score takes time in proportion to the atoms. */
    private static final int MOST_UNITS = 4096;

    /** One cloud has little shape for more atoms to learn. */
    private static final int MOST_UNITS_IN_A_CLOUD = 256;

    private static final int MOST_EPOCHS = 10;
    private static final int LEAST_EPOCHS = 2;

    /** On long logs, fewer epochs make about this many visits to samples. */
    private static final int VISITS = 1_000_000;

    private static final int MOST_SAMPLES_TO_WHITEN = 50_000;
    private static final int ROWS_PER_BATCH = 1024;
    private static final long PRODUCTS_WORTH_A_MESSAGE = 1_000_000_000;

    /** The appended constant, in typical lengths of a sample. It makes an atom a place and not only a direction. */
    private static final double CONSTANT = 3;

    private final Choices choices;
    private final Samples healthy;
    private final Optional<SpectrogramLayer> frontEnd;
    private final int width;
    private final int epochs;

    AnomalyFit(Choices choices, Samples healthy) {
        this.choices = choices;
        this.healthy = healthy;
        choices.refuse(
                "an anomaly model of a table or log takes no gradient steps",
                Choices.Setting.BATCH_SIZE,
                Choices.Setting.PRETRAINING);
        int[] shape = healthy.shape();
        frontEnd = choices.continued == null ? choices.frontEnd(healthy) : choices.continued.frontEnd();
        width = frontEnd.map(layer -> shape[0] * layer.bands())
                .orElse(healthy.input().values());
        if (healthy.input() instanceof Input.Image || width > MOST_VALUES) {
            throw new IllegalArgumentException(
                    "The anomaly architecture takes rows or windows of at most %d values, but the samples are %s."
                            .formatted(MOST_VALUES, Arrays.toString(shape)));
        }
        int size = healthy.size();
        if (size < LEAST_SAMPLES) {
            throw new IllegalStateException(
                    "An anomaly model needs %d samples to train on, besides those that set its threshold, and has %d."
                            .formatted(LEAST_SAMPLES, size));
        }

        epochs = Objects.requireNonNullElse(
                choices.epochs, Math.max(LEAST_EPOCHS, Math.min(MOST_EPOCHS, VISITS / size)));
        if (epochs < 1) {
            throw new IllegalArgumentException("epochs must be at least 1, but got " + epochs + ".");
        }
        MultiLayerConfiguration largest = architecture(MOST_UNITS).conf();
        long units = ((FeedForwardLayer) largest.getConf(1).getLayer()).getNOut();
        if (units > Math.max(size, MOST_UNITS)) {
            throw new IllegalArgumentException(
                    "An anomaly model starts each atom from a sample, so %d samples are too few for %d in `units(...)`."
                            .formatted(size, units));
        }
        MemoryEstimate.of(largest, new int[] {width}, size, 1, 1).requireAvailable();
    }

    private PsdZooModel architecture(int mostUnits) {
        PsdZooModel.Builder zoo = PsdZooModel.builder(Architecture.ANOMALY)
                .inputShape(width)
                .units(Math.min(mostUnits, healthy.size() / SAMPLES_PER_UNIT))
                .seed(choices.seed);
        choices.adjustments.accept(zoo);
        return zoo.build();
    }

    @Override
    public PsdModel.Builder fit(Warnings warned) {
        if (choices.continued != null) {
            return continued(choices.continued, warned);
        }
        Normalization normalization = Objects.requireNonNullElse(choices.normalization, Normalization.COLUMN);
        Preprocessing preprocessing = Scaling.fit(normalization, healthy, warned::onWarning);
        return PsdModel.builder(behindFrontEnd(network(input(preprocessing), normalization)), preprocessing)
                .provenance("normalization", normalization.name().toLowerCase(Locale.ROOT))
                .provenance("epochs", Integer.toString(epochs));
    }

    /** Keeps the model's whitening, and moves its atoms. One that no new sample chooses stays where it is. */
    private PsdModel.Builder continued(PsdModel earlier, Warnings warned) {
        Preprocessing preprocessing = Scaling.keep(earlier.preprocessing(), healthy, warned::onWarning);
        MultiLayerNetwork network = (MultiLayerNetwork) earlier.network();
        train(network, input(preprocessing), true);
        PsdModel.Builder model = PsdModel.builder(network, preprocessing);
        choices.recordIn(model, "earlier.", earlier);
        return model;
    }

    private Samples input(Preprocessing preprocessing) {
        Samples scaled = Job.normalised(healthy, preprocessing);
        return frontEnd.map(layer -> Samples.of(scaled.collect(FrontEnd.meanSpectrum(layer, scaled.shape()))))
                .orElseGet(scaled::flattened);
    }

    private MultiLayerNetwork behindFrontEnd(MultiLayerNetwork rows) {
        if (frontEnd.isEmpty()) {
            return rows;
        }
        MultiLayerNetwork whole = Stacks.of(
                new NeuralNetConfiguration.Builder().seed(choices.seed),
                healthy.shape(),
                Stream.concat(
                                FrontEnd.meanSpectrum(frontEnd.get()).stream(),
                                NetworkLayers.configured(rows.getLayerWiseConfigurations()).stream())
                        .toList());
        whole.setParams(rows.params());
        return whole;
    }

    /** Makes the network from normalised samples of [width]. */
    private MultiLayerNetwork network(Samples input, Normalization normalization) {
        int[] order = Draws.permutation(input.size(), Draws.at(choices.seed, 1));
        Samples some = input.select(
                Arrays.stream(order).limit(MOST_SAMPLES_TO_WHITEN).sorted().toArray());
        SplittableRandom random = Draws.at(choices.seed, 2);
        Metric metric =
                normalization == Normalization.COLUMN ? Metric.standardising(some, random) : Metric.of(some, random);
        MultiLayerNetwork network = architecture(metric.clustered() ? MOST_UNITS : MOST_UNITS_IN_A_CLOUD)
                .init();
        Inspection.describeLayers(network).forEach(choices.messages);
        Layer linear = network.getLayer(0);
        double length = whiten(linear, metric, some);
        Layer coding = network.getLayer(1);
        INDArray dictionary = coding.getParam("dictionary");
        int[] starts = IntStream.range(0, dictionary.columns())
                .map(unit -> order[unit % order.length])
                .toArray();
        dictionary.assign(unitColumns(apply(linear, input.read(starts))));
        train(network, input, metric.clustered());
        coding.getParam("b").assign(0);
        coding.getParam("gain").assign(1);
        coding.getParam("pretrainedGain").assign(1);
        coding.getParam("scale").assign(length * Math.sqrt((1 + CONSTANT * CONSTANT) / dictionary.rows()));
        return network;
    }

    private void train(MultiLayerNetwork network, Samples input, boolean clustered) {
        Layer coding = network.getLayer("stage1");
        INDArray dictionary = coding.getParam("dictionary");
        for (int epoch = 0; epoch < epochs; epoch++) {
            dictionary.assign(improved(dictionary, network.getLayer("whitening"), input, clustered));
            if ((long) input.size() * dictionary.length() > PRODUCTS_WORTH_A_MESSAGE) {
                choices.say("Epoch %d of %d", epoch + 1, epochs);
            }
        }
        coding.getParam("W").assign(dictionary);
    }

    /** Returns the root mean square length of the whitened samples. */
    private static double whiten(Layer linear, Metric metric, Samples samples) {
        int width = samples.shape()[0];

        INDArray matrix = Nd4j.hstack(metric.matrix(), Nd4j.zeros(DataType.DOUBLE, width, 1));
        INDArray shift = metric.mean().mmul(matrix).negi();
        INDArray bias = linear.getParam("b");
        linear.getParam("W").assign(matrix);
        bias.assign(shift.reshape(bias.shape()));
        double[] energy = {0};
        samples.forEachBatch((batch, from) ->
                energy[0] += Math.pow(apply(linear, batch).norm2Number().doubleValue(), 2));
        double length = Math.sqrt(energy[0] / samples.size());
        bias.putScalar(width, CONSTANT * length);
        return length;
    }

    /**
     * Moves each atom to the direction of Σ z·u over the samples that chose it. In one cloud, the mean sample counts
     * once for every atom, so that one with few samples takes on less of their noise. Among clusters the mean lies in
     * none of them, so there the atom itself counts once.
     */
    private static INDArray improved(INDArray dictionary, Layer linear, Samples input, boolean clustered) {
        int constant = dictionary.rows() - 1;
        double weight = Math.pow(linear.getParam("b").getDouble(constant), 2);
        double[][] sums = clustered
                ? dictionary.transpose().mul(weight).toDoubleMatrix()
                : new double[dictionary.columns()][dictionary.rows()];
        if (!clustered) {
            Arrays.stream(sums).forEach(sum -> sum[constant] = weight);
        }
        for (DataSetIterator batches = input.iterator(ROWS_PER_BATCH); batches.hasNext(); ) {
            INDArray white = apply(linear, batches.next().getFeatures());
            INDArray responses = white.mmul(dictionary);
            int[] chosen = responses.argMax(1).toIntVector();
            double[] codes = responses.max(1).toDoubleVector();
            double[][] rows = white.toDoubleMatrix();
            for (int row = 0; row < rows.length; row++) {
                for (int i = 0; i < rows[row].length; i++) {
                    sums[chosen[row]][i] += Math.max(0, codes[row]) * rows[row][i];
                }
            }
        }
        return unitColumns(Nd4j.createFromArray(sums));
    }

    private static INDArray apply(Layer linear, INDArray batch) {
        return batch.mmul(linear.getParam("W")).addiRowVector(linear.getParam("b"));
    }

    private static INDArray unitColumns(INDArray rows) {
        return rows.divColumnVector(rows.norm2(1)).transpose();
    }
}
