package org.psd4j;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.dataset.api.iterator.MultiDataSetIterator;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.pretrain.ClusterData;
import org.psd4j.internal.pretrain.IteratorData;
import org.psd4j.internal.pretrain.Run;
import org.psd4j.internal.pretrain.RunObserver;
import org.psd4j.internal.pretrain.Settings;
import org.psd4j.internal.pretrain.Summary;
import org.psd4j.internal.pretrain.TrainingData;
import org.psd4j.internal.training.DictionaryUpdate;
import org.psd4j.spi.Cluster;

/**
 * Pretrains a network's PSD layers without labels, one after another, each on the output of the layers below. Frozen
 * layers are skipped, and the network's own DL4J listeners hear of every step. A pretrainer is immutable.
 *
 * <pre>{@code
 * PsdPretrainer.builder().epochs(5).build().pretrain(net, unlabelled);
 * }</pre>
 *
 * <p>A dense layer on the network's input takes one step for each batch. A convolutional layer, and any layer above
 * others that trains for several epochs, reads the data once and trains on a {@link Builder#sampleSize sample} of it.
 * A batch with NaN or infinity throws {@link IllegalArgumentException}, and a step that diverges {@link
 * IllegalStateException}; either leaves the parameters of the last good step.
 */
public final class PsdPretrainer {
    private final Settings settings;
    private final List<PretrainListener> listeners;

    private PsdPretrainer(Settings settings, List<PretrainListener> listeners) {
        this.settings = settings;
        this.listeners = listeners;
    }

    /** {@return a builder with the default settings} */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Pretrains a {@code MultiLayerNetwork} or a {@code ComputationGraph} in place.
     *
     * @param data batches whose features are shaped as the network's input; labels are ignored
     * @return each layer's last report, and any warnings
     * @throws IllegalArgumentException if a batch has the wrong shape, a feature mask, NaN or infinity
     * @throws IllegalStateException if a step diverges, or the checkpoint is of another run
     * @throws java.io.UncheckedIOException if the checkpoint cannot be read or written
     */
    public PretrainResult pretrain(Model network, DataSetIterator data) {
        return run(network, IteratorData.of(data));
    }

    /**
     * Pretrains a {@code MultiLayerNetwork} or a {@code ComputationGraph} in place.
     *
     * @param data batches whose features are shaped as the network's input; labels are ignored
     * @return each layer's last report, and any warnings
     * @throws IllegalArgumentException if a batch has the wrong shape, a feature mask, NaN or infinity
     * @throws IllegalStateException if a step diverges, or the checkpoint is of another run
     * @throws java.io.UncheckedIOException if the checkpoint cannot be read or written
     */
    public PretrainResult pretrain(Model network, MultiDataSetIterator data) {
        return run(network, IteratorData.of(data));
    }

    /**
     * Pretrains on a cluster. Applications call psd-spark's {@code SparkPretrainer}, which calls this.
     *
     * @return each layer's last report, and any warnings
     */
    public PretrainResult pretrain(Model network, Cluster data) {
        return run(network, new ClusterData(data));
    }

    private PretrainResult run(Model network, TrainingData data) {
        return new PretrainResult(Run.perform(Network.of(network), data, settings, new Relay(listeners)));
    }

    private record Relay(List<PretrainListener> listeners) implements RunObserver {
        @Override
        public boolean watchesSteps() {
            return listeners.stream().anyMatch(PretrainListener::watchesNetwork);
        }

        @Override
        public void step(Summary summary) {
            listeners.forEach(listener -> listener.onStep(new PretrainReport(summary)));
        }

        @Override
        public void epoch(Summary summary) {
            listeners.forEach(listener -> listener.onEpoch(new PretrainReport(summary)));
        }

        @Override
        public void warning(String message) {
            listeners.forEach(listener -> listener.onWarning(message));
        }
    }

    /** Builds a {@link PsdPretrainer}; nothing is required. */
    public static final class Builder {
        private final List<Function<Network, Layer>> layers = new ArrayList<>();
        private final List<PretrainListener> listeners = new ArrayList<>();
        private int epochs = 5;
        private @Nullable IUpdater updater;
        private boolean predictorOnly;
        private boolean runningSums;
        private @Nullable INDArray dictionary;
        private @Nullable Integer sampleSize;
        private @Nullable Integer batchSize;
        private @Nullable Integer batchesPerEpoch;
        private Settings.@Nullable Validation validation;
        private Settings.@Nullable Checkpoints checkpoints;
        private boolean resume;

        private Builder() {}

        /**
         * Epochs for each layer; 5 by default.
         *
         * @return this builder
         */
        public Builder epochs(int epochs) {
            this.epochs = epochs;
            return this;
        }

        /**
         * Trains only these layers, counted as {@code getLayer(int)} does, and still from the lowest up.
         *
         * @return this builder
         */
        public Builder layers(int... indices) {
            Arrays.stream(indices).forEach(index -> layers.add(network -> network.layer(index)));
            return this;
        }

        /**
         * Trains only the layers with these names, and still from the lowest up.
         *
         * @return this builder
         */
        public Builder layers(String... names) {
            Arrays.stream(names).forEach(name -> layers.add(network -> network.layer(name)));
            return this;
        }

        /**
         * Replaces the layers' own updaters while pretraining. Without this, a layer that was left with DL4J's default,
         * {@code Sgd(1e-3)}, gets Adam at a rate that suits its size and decays to zero.
         *
         * @return this builder
         */
        public Builder updater(IUpdater updater) {
            this.updater = updater.clone();
            return this;
        }

        /**
         * Moves each dictionary by running sums of its codes (Mairal et al., 2010), and not by the updater. It needs
         * far fewer steps, each of which costs units² × inputs more. It takes layers of up to 2,048 units with a finite
         * α, without top-k, groups or crops.
         *
         * @return this builder
         */
        public Builder runningSums() {
            runningSums = true;
            return this;
        }

        /**
         * Leaves each dictionary as it is, and fits the predictor to its exact codes: the paper's "regressor".
         *
         * @return this builder
         */
        public Builder predictorOnly() {
            predictorOnly = true;
            return this;
        }

        /**
         * Gives one layer this dictionary and a new predictor, and then acts as {@link #predictorOnly()}. The
         * dictionary is inputs × units with columns of unit length, as {@link PsdCoder#dictionary} returns it.
         *
         * @return this builder
         */
        public Builder predictorOnly(INDArray dictionary) {
            this.dictionary = dictionary.detach().dup();
            return predictorOnly();
        }

        /**
         * How many patches, crops or lower layers' outputs are kept, on the heap, to train on. The default is 102,400
         * (3,200 crops), or as many as fit in 256 MiB.
         *
         * @return this builder
         */
        public Builder sampleSize(int sampleSize) {
            this.sampleSize = sampleSize;
            return this;
        }

        /**
         * How many of the kept samples make a step. The default is 128 patches, 4 crops, or the size of the data's
         * batches.
         *
         * @return this builder
         */
        public Builder batchSize(int batchSize) {
            this.batchSize = batchSize;
            return this;
        }

        /**
         * How many batches the iterator gives, which DL4J's iterators cannot say. Without it, the default learning rate
         * starts to fall only after the first epoch, so give it for a run of one or two epochs.
         */
        public Builder batchesPerEpoch(int batches) {
            this.batchesPerEpoch = batches;
            return this;
        }

        /**
         * Stops a layer once its loss on a sample of {@code data} has not fallen for {@code patience} epochs, and keeps
         * the parameters of its best epoch.
         *
         * @return this builder
         */
        public Builder stopEarly(DataSetIterator data, int patience) {
            validation = new Settings.Validation(() -> IteratorData.of(data), patience);
            return this;
        }

        /**
         * As {@link #stopEarly(DataSetIterator, int)}.
         *
         * @return this builder
         */
        public Builder stopEarly(MultiDataSetIterator data, int patience) {
            validation = new Settings.Validation(() -> IteratorData.of(data), patience);
            return this;
        }

        /**
         * Saves the whole state of the run to this file, after each layer and at this interval, or less
         * often if saving would take over a tenth of the time.
         *
         * @return this builder
         */
        public Builder checkpoint(Path file, Duration interval) {
            checkpoints = new Settings.Checkpoints(file, interval, false);
            return this;
        }

        /**
         * Whether to go on from the {@link #checkpoint}, if it exists, to the result of an unbroken run. Pass a network
         * and an iterator made as before: the batches already used are read again, and refused if they have changed.
         *
         * @return this builder
         */
        public Builder resume(boolean resume) {
            this.resume = resume;
            return this;
        }

        /**
         * Adds a listener, such as {@link PretrainListener#progressBar()}.
         *
         * @return this builder
         */
        public Builder listener(PretrainListener listener) {
            listeners.add(listener);
            return this;
        }

        /**
         * Finishes the pretrainer.
         *
         * @return a pretrainer that can be used for any number of runs
         * @throws IllegalArgumentException if a count is below 1, or {@link #resume} has no checkpoint
         */
        public PsdPretrainer build() {
            if (predictorOnly && runningSums) {
                throw new IllegalArgumentException(
                        "predictorOnly leaves the dictionary as it is, so runningSums cannot apply.");
            }
            requirePositive("epochs", epochs);
            requirePositive("sampleSize", sampleSize);
            requirePositive("batchSize", batchSize);
            requirePositive("batchesPerEpoch", batchesPerEpoch);
            requirePositive("patience", validation == null ? null : validation.patience());
            if (resume && checkpoints == null) {
                throw new IllegalArgumentException("resume(true) needs checkpoint(file, interval).");
            }
            Settings.Checkpoints saving = checkpoints == null
                    ? null
                    : new Settings.Checkpoints(checkpoints.file(), checkpoints.interval(), resume);
            return new PsdPretrainer(
                    new Settings(
                            epochs,
                            List.copyOf(layers),
                            updater,
                            predictorOnly
                                    ? DictionaryUpdate.NONE
                                    : runningSums ? DictionaryUpdate.RUNNING_SUMS : DictionaryUpdate.GRADIENT,
                            dictionary,
                            sampleSize,
                            batchSize,
                            batchesPerEpoch,
                            validation,
                            saving),
                    List.copyOf(listeners));
        }

        private static void requirePositive(String setting, @Nullable Integer value) {
            if (value != null && value < 1) {
                throw new IllegalArgumentException(setting + " must be at least 1, but got " + value + ".");
            }
        }
    }
}
