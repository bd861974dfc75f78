package org.psd4j.zoo.job;

import java.util.function.Consumer;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Normalization;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/**
 * From samples to a finished model: choose an architecture and a normalisation, pretrain, and with labels fit and
 * cross-validate a classifier. Set what is needed, then call {@link #run}.
 *
 * <pre>{@code
 * new Training().run(new DataReader().open(folder)).model().save(file);
 * }</pre>
 */
public final class Training {
    private final Choices choices = new Choices();
    private Consumer<String> warnings = warning -> choices.messages.accept("warning: " + warning);

    /** By default, the one {@link Architecture#suiting} the samples. */
    public Training architecture(Architecture architecture) {
        choices.architecture = architecture;
        return given(Choices.Setting.ARCHITECTURE);
    }

    /**
     * Whether the network may be a {@code ComputationGraph}, as it may in {@code psd train}. The default for
     * photographs is then {@link Architecture#MULTI_PATH}, and a dense model's classifier reads the raw input if that
     * is more accurate. False by default.
     */
    public Training allowGraph(boolean allow) {
        choices.allowsGraph = allow;
        return this;
    }

    /** Changes the architecture's units, λ and the like. */
    public Training adjust(Consumer<PsdZooModel.Builder> adjustments) {
        choices.adjustments = adjustments;
        return given(Choices.Setting.ADJUST);
    }

    /** Gives the pretrainer an updater, checkpoints, listeners and the like. */
    public Training pretraining(Consumer<PsdPretrainer.Builder> settings) {
        choices.pretraining = settings;
        return given(Choices.Setting.PRETRAINING);
    }

    /**
     * By default COLUMN for a table or a signal, SAMPLE for features of a spectrogram, CENTER for other input to a
     * dense layer, and otherwise NONE.
     */
    public Training normalization(Normalization normalization) {
        choices.normalization = normalization;
        return given(Choices.Setting.NORMALIZATION);
    }

    /**
     * Whether series go through a {@code SpectrogramLayer} first. By default only recordings do, which have a sample
     * rate.
     */
    public Training spectrogram(boolean spectrogram) {
        choices.spectrogram = spectrogram;
        return given(Choices.Setting.SPECTROGRAM);
    }

    /** Logistic regression by default. */
    public Training classifier(LinearClassifier classifier) {
        choices.classifier = classifier;
        return given(Choices.Setting.CLASSIFIER);
    }

    /** {@return this, for a classifier that also learns from the unlabelled samples, as by default, or does not} */
    public Training spread(boolean spread) {
        choices.spreads = spread;
        return given(Choices.Setting.SPREAD);
    }

    /** More samples, to pretrain on and to spread the labels to. Any labels that they have are not used. */
    public Training unlabelled(Samples samples) {
        choices.unlabelled = samples;
        return given(Choices.Setting.UNLABELLED);
    }

    /** The share of healthy samples on which an anomaly model raises an alarm; 0.01 by default. */
    public Training falseAlarms(double rate) {
        choices.alarms = choices.alarms.falseAlarms(rate);
        return given(Choices.Setting.FALSE_ALARMS);
    }

    /** Healthy samples that set an anomaly model's threshold. By default some training samples are held out. */
    public Training calibrate(Samples healthy) {
        choices.calibration = healthy;
        return given(Choices.Setting.CALIBRATE);
    }

    /** {@return this, for an anomaly model that judges the mean of the last so many scores of a log} */
    public Training smooth(int scores) {
        choices.alarms = choices.alarms.smooth(scores);
        return given(Choices.Setting.SMOOTH);
    }

    /** {@return this, for an anomaly model whose threshold follows the last so many scores of a log} */
    public Training follow(int scores) {
        choices.alarms = choices.alarms.follow(scores);
        return given(Choices.Setting.FOLLOW);
    }

    /** Keeps this model's preprocessing and features, and fits only a new classifier. */
    public Training from(PsdModel model) {
        choices.base = model;
        return this;
    }

    /**
     * Keeps this model's preprocessing and layers, and pretrains them further on the new samples. Its classifier is
     * fitted again if they have labels, and otherwise dropped with a warning. An anomaly model of a table or log gets a
     * new threshold.
     */
    public Training continuing(PsdModel model) {
        choices.continued = model;
        return given(Choices.Setting.CONTINUING);
    }

    /** The epochs for each stage. By default 3 for images, and for a dense layer enough for 1,500 steps. */
    public Training epochs(int epochs) {
        choices.epochs = epochs;
        return given(Choices.Setting.EPOCHS);
    }

    /** The rows, patches or crops in a step; 128 by default. */
    public Training batchSize(int batchSize) {
        choices.batchSize = batchSize;
        return given(Choices.Setting.BATCH_SIZE);
    }

    /** Seeds the weights, the order of the samples and the folds; 1 by default. */
    public Training seed(long seed) {
        choices.seed = seed;
        return this;
    }

    /** Records a fact in the model, such as where the data came from. */
    public Training provenance(String key, String value) {
        choices.provenance.put(key, value);
        return this;
    }

    /** Where the run says what it has chosen and is doing. */
    public Training messages(Consumer<String> messages) {
        choices.messages = messages;
        return this;
    }

    /** Where the run gives each of its warnings, once, as it arises. By default they go among the messages. */
    public Training warnings(Consumer<String> warnings) {
        this.warnings = warnings;
        return this;
    }

    /**
     * Makes the checks that {@link #run} starts with, without allocating a network. Only signals are read, for their
     * lengths.
     *
     * @throws IllegalArgumentException if a setting is invalid, or does not suit the samples' shape
     * @throws IllegalStateException if the labels allow no classifier, or training would not fit in memory
     */
    public void check(Samples data) {
        Job.of(choices, data).check();
    }

    /**
     * Trains on samples of [width] or [channels, height, width]. Those without a label serve pretraining and spreading.
     *
     * @return the model, with its cross-validated accuracy and the run's warnings
     * @throws IllegalArgumentException as {@link #check} does, or if a sample holds NaN, infinity or a value that
     *     dwarfs all others
     * @throws IllegalStateException as {@link #check} does, or if pretraining diverges or cannot resume
     */
    public TrainingResult run(Samples data) {
        return Job.of(choices, data).fit(new Warnings(warnings));
    }

    private Training given(Choices.Setting setting) {
        choices.given.add(setting);
        return this;
    }
}
