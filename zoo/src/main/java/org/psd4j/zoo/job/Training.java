package org.psd4j.zoo.job;

import java.nio.LongBuffer;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Columns;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Folds;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.Stacks;

/**
 * From samples to a finished model: choose an architecture and a normalisation, pretrain, and with labels fit and
 * cross-validate a classifier. Set what is needed, then call {@link #run}.
 *
 * <pre>{@code
 * new Training().run(new DataReader().open(folder)).model().save(file);
 * }</pre>
 */
public final class Training {
    private final Map<String, String> provenance = new LinkedHashMap<>();
    private @Nullable Architecture architecture;
    private Consumer<PsdZooModel.Builder> adjustments = builder -> {};
    private Consumer<PsdPretrainer.Builder> pretraining = builder -> {};
    private LinearClassifier classifier = LinearClassifier.logistic();
    private Consumer<String> messages = message -> {};
    private Consumer<String> warnings = warning -> messages.accept("warning: " + warning);
    private @Nullable Normalization normalization;
    private @Nullable Samples unlabelled;
    private @Nullable PsdModel base;
    private @Nullable Integer epochs;
    private @Nullable Integer batchSize;
    private @Nullable Samples calibration;
    private double falseAlarms = 0.01;
    private long seed = 1;
    private boolean allowsGraph;

    /** By default, the one {@link Architecture#suiting} the samples. */
    public Training architecture(Architecture architecture) {
        this.architecture = architecture;
        return this;
    }

    /**
     * Whether the default for photographs is {@link Architecture#MULTI_PATH}, as it is in {@code psd train}. That is
     * more accurate, but its network is a {@code ComputationGraph}. False by default.
     */
    public Training allowGraph(boolean allow) {
        this.allowsGraph = allow;
        return this;
    }

    /** Changes the architecture's units, λ and the like. */
    public Training adjust(Consumer<PsdZooModel.Builder> adjustments) {
        this.adjustments = adjustments;
        return this;
    }

    /** Gives the pretrainer an updater, checkpoints, listeners and the like. */
    public Training pretraining(Consumer<PsdPretrainer.Builder> settings) {
        this.pretraining = settings;
        return this;
    }

    /** By default COLUMN for a table or a signal, CENTER for other input to a dense layer, and otherwise NONE. */
    public Training normalization(Normalization normalization) {
        this.normalization = normalization;
        return this;
    }

    /** Logistic regression by default. */
    public Training classifier(LinearClassifier classifier) {
        this.classifier = classifier;
        return this;
    }

    /** More samples, for pretraining only. */
    public Training unlabelled(Samples samples) {
        this.unlabelled = samples;
        return this;
    }

    /** The share of healthy samples on which an anomaly model raises an alarm; 0.01 by default. */
    public Training falseAlarms(double rate) {
        this.falseAlarms = rate;
        return this;
    }

    /** Healthy samples that set an anomaly model's threshold. By default some training samples are held out. */
    public Training calibrate(Samples healthy) {
        this.calibration = healthy;
        return this;
    }

    /** Keeps this model's preprocessing and features, and fits only a new classifier. */
    public Training from(PsdModel model) {
        this.base = model;
        return this;
    }

    /** The epochs for each stage. By default 3 for images, and for a dense layer enough for 1,500 steps. */
    public Training epochs(int epochs) {
        this.epochs = epochs;
        return this;
    }

    /** The rows, patches or crops in a step; 128 by default. */
    public Training batchSize(int batchSize) {
        this.batchSize = batchSize;
        return this;
    }

    /** Seeds the weights, the order of the samples and the folds; 1 by default. */
    public Training seed(long seed) {
        this.seed = seed;
        return this;
    }

    /** Records a fact in the model, such as where the data came from. */
    public Training provenance(String key, String value) {
        provenance.put(key, value);
        return this;
    }

    /** Where the run says what it has chosen and is doing. */
    public Training messages(Consumer<String> messages) {
        this.messages = messages;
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
        if (architecture == Architecture.ANOMALY && base == null) {
            anomalyTraining().check(withUnlabelled(data));
            return;
        }
        requireClassifiable(data.classNames());
        if (base == null) {
            TrainingPlan.check(choices(), data, withUnlabelled(data));
        }
    }

    /**
     * Trains on samples of [width] or [channels, height, width]. Those without a label are used for pretraining only.
     *
     * @return the model, with its cross-validated accuracy and the run's warnings
     * @throws IllegalArgumentException as {@link #check} does, or if a sample holds NaN, infinity or a value that
     *     dwarfs all others
     * @throws IllegalStateException as {@link #check} does, or if pretraining diverges or cannot resume
     */
    public TrainingResult run(Samples data) {
        if (architecture == Architecture.ANOMALY && base == null) {
            return anomalyTraining().run(data, withUnlabelled(data), provenance, messages, new Warnings(warnings));
        }
        List<String> classes = data.classNames();
        requireClassifiable(classes);
        Warnings warned = new Warnings(warnings);
        warnOfNearTwins(classes, warned);
        Map<String, String> facts = new LinkedHashMap<>(provenance);
        Samples all = withUnlabelled(data);
        Optional<TrainingPlan.Outcome> pretrained = base != null
                ? Optional.empty()
                : Optional.of(TrainingPlan.pretrain(choices(), data, all, messages, warned));
        pretrained.ifPresent(done -> facts.putAll(done.facts()));
        PsdModel features = base != null ? base : pretrained.orElseThrow().model();
        Preprocessing preprocessing =
                base != null ? Scaling.keep(base.preprocessing(), data, warned::onWarning) : features.preprocessing();
        // A resumed run's result also holds the warnings from before its checkpoint.
        pretrained.ifPresent(done -> done.result().warnings().forEach(warned::onWarning));
        if (base != null) {
            base.provenance().forEach((key, value) -> facts.put("features." + key, value));
        }
        Model network = features.network();
        Optional<Validation> validation = Optional.empty();
        if (!classes.isEmpty()) {
            Samples labelled = data.filter(row -> !data.label(row).isEmpty()).as(preprocessing.inputType());
            messages.accept("Computing the features of %d labelled samples in %d classes"
                    .formatted(labelled.size(), classes.size()));
            LongBuffer groups = LongBuffer.allocate(labelled.size());
            INDArray matrix = labelled.collect(batch -> {
                groups.put(Folds.groupEqualSamples(batch));
                return features.features(batch);
            });
            long[] folding = labelled.groups().orElse(groups.array());
            Optional<SummaryScaling> scaling = SummaryScaling.of(network, matrix);
            scaling.ifPresent(standard -> standard.apply(matrix));
            messages.accept("Cross-validating, beside random filters and the raw input");
            validation = Validation.of(
                    classifier, labelled, folding, matrix, some -> randomFeatures(features, some), preprocessing, seed);
            if (validation.isEmpty()) {
                warned.onWarning(
                        "There are too few labels on distinct samples to cross-validate, so the accuracy is unknown.");
            }
            messages.accept("Fitting the classifier to all labels");
            LinearClassifier.Fit fit = classifier.fit(matrix, labelled.oneHotLabels(classes), folding);
            network = withClassifier(network, fit, Stacks.inputType(preprocessing.shape()), scaling);
            facts.put("labels", Integer.toString(labelled.size()));
            facts.put("regularization", String.format(Locale.ROOT, "%.3g", fit.regularization()));
        }
        PsdModel.Builder model = PsdModel.builder(network, preprocessing).classNames(classes);
        facts.forEach(model::provenance);
        data.columns().map(columns -> inOrderOf(features, columns)).ifPresent(model::columns);
        if (features.canReconstruct()) {
            model.usualRange(features.usualRange().orElseGet(() -> Anomalies.range(features, all)));
        }
        return new TrainingResult(
                model.build(),
                pretrained.map(TrainingPlan.Outcome::result),
                validation,
                pretrained.flatMap(TrainingPlan.Outcome::heldOut),
                warned.all());
    }

    private static Model withClassifier(
            Model features, LinearClassifier.Fit fit, InputType input, Optional<SummaryScaling> scaling) {
        if (features instanceof ComputationGraph graph) {
            return fit.appendTo(graph, input);
        }
        MultiLayerNetwork network = fit.appendTo((MultiLayerNetwork) features, input);
        scaling.ifPresent(standard -> standard.foldInto(network.getOutputLayer()));
        return network;
    }

    /** The control's features are scaled in the same way as the learnt ones. */
    private INDArray randomFeatures(PsdModel learnt, Samples samples) {
        PsdModel control = RandomFilters.of(learnt, seed);
        INDArray matrix = samples.collect(control::features);
        SummaryScaling.of(control.network(), matrix).ifPresent(scaling -> scaling.apply(matrix));
        return matrix;
    }

    private TrainingPlan.Choices choices() {
        return new TrainingPlan.Choices(
                architecture, allowsGraph, normalization, epochs, batchSize, seed, adjustments, pretraining);
    }

    private AnomalyTraining anomalyTraining() {
        return new AnomalyTraining(
                Objects.requireNonNullElse(normalization, Normalization.COLUMN),
                epochs,
                seed,
                falseAlarms,
                calibration,
                adjustments);
    }

    private Samples withUnlabelled(Samples data) {
        return unlabelled == null ? data : data.followedBy(unlabelled);
    }

    private void requireClassifiable(List<String> classes) {
        if (base != null && base.raisesAlarms()) {
            throw new IllegalStateException("An anomaly model's one active unit makes poor features for a classifier.");
        }
        if (classes.size() == 1) {
            throw new IllegalStateException(("All labelled samples are of the class \"%s\"."
                            + " A classifier needs two or more; without labels, give the samples themselves.")
                    .formatted(classes.get(0)));
        }
        if (base != null && classes.isEmpty()) {
            throw new IllegalStateException(
                    "A new classifier for an existing model needs labelled samples, and these have no labels.");
        }
    }

    private static void warnOfNearTwins(List<String> classes, Warnings warned) {
        Map<String, String> seen = new HashMap<>();
        for (String name : classes) {
            String twin = seen.put(
                    Normalizer.normalize(name, Normalizer.Form.NFKC)
                            .toLowerCase(Locale.ROOT)
                            .replaceFirst("\\.0*$", ""),
                    name);
            if (twin != null) {
                warned.onWarning("\"%s\" and \"%s\" are being treated as different classes.".formatted(twin, name));
            }
        }
    }

    /** A model that is built on reads its features in the order of its own table, whatever the new table's. */
    private static Columns inOrderOf(PsdModel features, Columns columns) {
        Iterator<String> order = features.columns().orElse(columns).features().iterator();
        Set<String> read = Set.copyOf(columns.features());
        List<String> names = columns.names().stream()
                .map(name -> read.contains(name) ? order.next() : name)
                .toList();
        return new Columns(names, columns.named(), columns.label(), columns.ids(), columns.ignored());
    }
}
