package org.psd4j.zoo.job;

import java.nio.LongBuffer;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Folds;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;
import org.psd4j.zoo.internal.Stacks;

/** Fits and cross-validates a linear classifier, on features that it pretrains or takes from another model. */
final class ClassifierJob implements Job {
    private final Choices choices;
    private final Samples data;
    private final List<String> classes;

    ClassifierJob(Choices choices, Samples data) {
        this.choices = choices;
        this.data = data;
        classes = data.classNames();
        if (choices.base != null && choices.base.raisesAlarms()) {
            throw new IllegalStateException("An anomaly model's one active unit makes poor features for a classifier.");
        }
        if (classes.size() == 1) {
            throw new IllegalStateException(("All labelled samples are of the class \"%s\"."
                            + " A classifier needs two or more; without labels, give the samples themselves.")
                    .formatted(classes.get(0)));
        }
        if (classes.isEmpty()) {
            throw new IllegalStateException(
                    "A new classifier for an existing model needs labelled samples, and these have no labels.");
        }
    }

    @Override
    public void check() {
        if (choices.base == null) {
            new FeatureJob(choices, data).check();
        }
    }

    @Override
    public TrainingResult fit(Warnings warned) {
        warnOfNearTwins(warned);
        TrainingResult pretrained =
                choices.base == null ? new FeatureJob(choices, data).fit(warned) : kept(choices.base, warned);
        PsdModel features = pretrained.model();
        Preprocessing preprocessing = features.preprocessing();
        Samples labelled = data.filter(row -> !data.label(row).isEmpty()).as(preprocessing.inputType());
        choices.say("Computing the features of %d labelled samples in %d classes", labelled.size(), classes.size());
        LongBuffer equalSamples = LongBuffer.allocate(labelled.size());
        INDArray matrix = labelled.collect(batch -> {
            equalSamples.put(Folds.groupEqualSamples(batch));
            return features.features(batch);
        });
        long[] groups = labelled.groups().orElse(equalSamples.array());
        Model network = features.network();
        Optional<SummaryScaling> scaling = SummaryScaling.of(network, matrix);
        scaling.ifPresent(standard -> standard.apply(matrix));

        choices.say("Cross-validating, beside random filters and the raw input");
        Optional<Validation> validation = Validation.of(
                choices.classifier,
                labelled,
                groups,
                matrix,
                some -> randomFeatures(features, some),
                preprocessing,
                choices.seed);
        validation.ifPresentOrElse(
                found -> report(found, pretrained.report()),
                () -> warned.onWarning(
                        "There are too few labels on distinct samples to cross-validate, so the accuracy is unknown."));

        choices.say("Fitting the classifier to all labels");
        LinearClassifier.Fit fit = choices.classifier.fit(matrix, labelled.oneHotLabels(classes), groups);
        PsdModel.Builder model = PsdModel.builder(
                        withClassifier(network, fit, Stacks.inputType(preprocessing.shape()), scaling), preprocessing)
                .input(features.input())
                .classNames(classes);
        features.provenance().forEach(model::provenance);
        features.usualRange().ifPresent(model::usualRange);
        model.provenance("labels", Integer.toString(labelled.size()))
                .provenance("regularization", String.format(Locale.ROOT, "%.3g", fit.regularization()));
        return new TrainingResult(
                model.build(),
                pretrained.pretraining(),
                validation,
                pretrained.heldOut(),
                warned.all(),
                pretrained.report());
    }

    /** Returns another model's features, made to read samples like these. */
    private TrainingResult kept(PsdModel base, Warnings warned) {
        PsdModel.Builder model = PsdModel.builder(
                        base.network(), Scaling.keep(base.preprocessing(), data, warned::onWarning))
                .input(data.input());
        choices.provenance.forEach(model::provenance);
        base.provenance().forEach((key, value) -> model.provenance("features." + key, value));
        if (base.canReconstruct()) {
            model.usualRange(base.usualRange().orElseGet(() -> RowScore.range(base, data)));
        }
        return new TrainingResult(model.build(), warned.all(), new Report());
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
        PsdModel control = RandomFilters.of(learnt, choices.seed);
        INDArray matrix = samples.collect(control::features);
        SummaryScaling.of(control.network(), matrix).ifPresent(scaling -> scaling.apply(matrix));
        return matrix;
    }

    private void warnOfNearTwins(Warnings warned) {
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

    private static void report(Validation validation, Report report) {
        report.value("accuracy", validation.accuracy())
                .value("accuracySpread", validation.spread())
                .value("randomFilterAccuracy", validation.randomFilterAccuracy())
                .value("randomFilterAccuracySpread", validation.randomFilterSpread())
                .value("rawAccuracy", validation.rawAccuracy())
                .value("rawAccuracySpread", validation.rawSpread())
                .table(
                        "%d-fold cross-validation on %d samples".formatted(validation.folds(), validation.samples()),
                        "Accuracy, %",
                        "Spread")
                .row("PSD features", validation.accuracy(), validation.spread())
                .row("Random filters", validation.randomFilterAccuracy(), validation.randomFilterSpread())
                .row("Raw input", validation.rawAccuracy(), validation.rawSpread());
    }
}
