package org.psd4j.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.psd4j.spi.Folds;

/**
 * Trains a pretrained network on labels without losing what it has learnt. A plain {@code net.fit} does lose it: a
 * random output layer sends noise down the network, and one learning rate is far too large for some parameters. So the
 * output layer is first fitted to convergence on the frozen features (Kumar et al., 2022). Then every parameter moves
 * by Adam, at a rate in proportion to its own size, for as long as that helps on held-out samples.
 *
 * <pre>{@code
 * PsdPretrainer.builder().build().pretrain(net, unlabelled);
 * FineTuner.defaults().fit(net, labelled);
 * }</pre>
 *
 * <p>It takes a {@code MultiLayerNetwork}, or a {@code ComputationGraph} with one input and one output, that ends in a
 * softmax {@code OutputLayer}. Frozen layers stay as they are, and the network keeps its own updaters for later
 * training. Its listeners are not called. The labelled samples are held in memory. Instances are immutable.
 */
public final class FineTuner {
    private static final int FOLDS = 5;

    /** Tuning stops after this many epochs without a lower held-out loss. */
    private static final int PATIENCE = 5;

    private final double rate;
    private final int maxEpochs;

    private FineTuner(double rate, int maxEpochs) {
        this.rate = rate;
        this.maxEpochs = maxEpochs;
    }

    /**
     * How tuning went. Accuracies are percentages of the held-out samples, which also chose when to stop.
     *
     * @param epochs how many were kept; with none, only the output layer has changed
     */
    public record Result(int epochs, double frozenAccuracy, double accuracy) {}

    /** {@return a tuner with a rate of 0.03, for at most 50 epochs} */
    public static FineTuner defaults() {
        return new FineTuner(0.03, 50);
    }

    /**
     * {@return this tuner with another rate: the size of a step, as a share of each parameter's root mean square}
     *
     * @throws IllegalArgumentException unless it is between 0 and 1
     */
    public FineTuner rate(double share) {
        if (!(share > 0 && share < 1)) {
            throw new IllegalArgumentException("rate must be between 0 and 1, but got " + share + ".");
        }
        return new FineTuner(share, maxEpochs);
    }

    /**
     * {@return this tuner with another limit on the epochs; at 0 it fits the output layer alone}
     *
     * @throws IllegalArgumentException if that is negative
     */
    public FineTuner maxEpochs(int epochs) {
        if (epochs < 0) {
            throw new IllegalArgumentException("maxEpochs must be at least 0, but got " + epochs + ".");
        }
        return new FineTuner(rate, epochs);
    }

    /**
     * Tunes a network in place. It finds the number of epochs with a fifth of the samples held out, and then starts
     * again on all of them.
     *
     * @param labelled batches with one-hot labels
     * @return the epochs, and the accuracy on that fifth, which is NaN if there were too few samples to hold any out
     * @throws IllegalArgumentException if the network or the labels are of another kind
     */
    public Result fit(Model network, DataSetIterator labelled) {
        List<DataSet> all = samplesOf(labelled);
        int[] foldOf = Folds.assign(
                all.stream()
                        .mapToLong(sample -> Folds.groupEqualSamples(sample.getFeatures())[0])
                        .toArray(),
                all.stream().mapToInt(DataSet::outcome).toArray(),
                FOLDS);
        // The second fold, so that the only sample of a class is never held out.
        Map<Boolean, List<DataSet>> heldOut = IntStream.range(0, foldOf.length)
                .boxed()
                .collect(Collectors.partitioningBy(
                        row -> foldOf[row] == 1, Collectors.mapping(all::get, Collectors.toList())));
        List<DataSet> validation = heldOut.getOrDefault(true, List.of());
        Result result = validation.isEmpty()
                ? new Result(0, Double.NaN, Double.NaN)
                : stopEarly(new Tuning(network, heldOut.getOrDefault(false, List.of()), rate), validation);
        Tuning tuning = new Tuning(network, all, rate);
        IntStream.range(0, result.epochs()).forEach(tuning::epoch);
        network.setParams(tuning.parameters());
        return result;
    }

    /**
     * Tunes a network in place, and keeps the epoch with the lowest loss on the validation samples, if it is clearly
     * better there than the frozen features.
     *
     * @return the epochs, and the accuracy on those samples
     * @throws IllegalArgumentException if the network or the labels are of another kind
     */
    public Result fit(Model network, DataSetIterator labelled, DataSetIterator validation) {
        Tuning tuning = new Tuning(network, samplesOf(labelled), rate);
        Result result = stopEarly(tuning, samplesOf(validation));
        network.setParams(tuning.parameters());
        return result;
    }

    /** Leaves the tuning at its best epoch, or at its start if the gain could be luck. */
    private Result stopEarly(Tuning tuning, List<DataSet> validation) {
        Tuning.Score frozen = tuning.score(validation);
        Tuning.Score best = frozen;
        INDArray start = tuning.parameters().dup();
        INDArray kept = start.dup();
        int epochs = 0;
        for (int epoch = 0; epoch < Math.min(maxEpochs, epochs + PATIENCE); epoch++) {
            tuning.epoch(epoch);
            Tuning.Score score = tuning.score(validation);
            if (score.loss() < best.loss()) {
                best = score;
                kept.assign(tuning.parameters());
                epochs = epoch + 1;
            }
        }
        boolean pays = best.clearlyBeats(frozen);
        tuning.parameters().assign(pays ? kept : start);
        return new Result(pays ? epochs : 0, frozen.accuracy(), (pays ? best : frozen).accuracy());
    }

    private static List<DataSet> samplesOf(DataSetIterator batches) {
        if (batches.resetSupported()) {
            batches.reset();
        }
        List<DataSet> samples = new ArrayList<>();
        while (batches.hasNext()) {
            DataSet batch = batches.next();
            if (batch.getLabels() == null || batch.getLabels().rank() != 2) {
                throw new IllegalArgumentException("Fine-tuning needs one-hot labels of [samples, classes].");
            }
            samples.addAll(batch.copy().asList());
        }
        if (samples.isEmpty()) {
            throw new IllegalArgumentException("There is nothing to fine-tune on: the iterator gave no samples.");
        }
        return samples;
    }
}
