package org.psd4j.zoo.job;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.LabelSpreading;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Folds;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/**
 * Decides by cross-validation what a classifier sees and whether the labels are spread, and then fits it. With few
 * labels the folds are noisy, so spreading, which usually helps, is dropped only when it clearly loses.
 */
final class ClassifierChoice {
    private final Choices choices;
    private final Samples all;
    private final List<String> classes;

    /** The class of each of all the samples. */
    private final int[] labels;

    private final int[] labelledRows;
    private final Samples labelled;
    private final long[] groups;
    private INDArray features;
    private final PsdModel model;
    private final boolean allowsRaw;

    private FeatureView view;
    private @Nullable LabelSpreading graph;

    ClassifierChoice(Choices choices, Samples data, PsdModel model) {
        this.choices = choices;
        this.model = model;
        classes = data.classNames();
        all = choices.withUnlabelled(data).as(model.preprocessing().inputType());
        labels = Arrays.copyOf(data.classIndices(classes), all.size());
        Arrays.fill(labels, data.size(), all.size(), LabelSpreading.UNLABELLED);
        labelledRows = IntStream.range(0, labels.length)
                .filter(row -> labels[row] >= 0)
                .toArray();
        labelled = data.select(labelledRows).as(model.preprocessing().inputType());
        allowsRaw = choices.allowsGraph && RawBypass.suits(model);

        choices.say("Computing the features of %d labelled samples in %d classes", labelled.size(), classes.size());
        FeatureView learnt = FeatureView.features(model, all);
        LongBuffer equalSamples = LongBuffer.allocate(labelled.size());
        features = labelled.collect(batch -> {
            equalSamples.put(Folds.groupEqualSamples(batch));
            return learnt.ofBatch(batch);
        });
        groups = labelled.groups().orElse(equalSamples.array());
        view = learnt;
    }

    /** Makes the choices, and returns their evidence, if the labels allow any. */
    Optional<Validation> validate(Warnings warned) {
        Optional<Folding> folding = Folding.of(labelled, groups, choices.seed);
        if (folding.isPresent()) {
            return Optional.of(validate(folding.get(), warned));
        }
        warned.onWarning("There are too few labels on distinct samples to cross-validate, so the accuracy is unknown.");
        view = allowsRaw && FeatureView.losesMuch(model, all) ? FeatureView.raw(model) : view;
        graph = newGraph();
        return Optional.empty();
    }

    private Validation validate(Folding folding, Warnings warned) {
        choices.say("Cross-validating, beside random filters and the raw input");
        Samples used = labelled.select(folding.rows());
        Folding.Trial random = labelledOnly(
                folding,
                FeatureView.features(RandomFilters.of(model, choices.seed), all).of(used));
        Folding.Trial raw = labelledOnly(folding, FeatureView.raw(model).of(used));
        Folding.Trial learnt = labelledOnly(folding, Nd4j.pullRows(features, 1, folding.rows(), 'c'));
        // Features that lose much of the input must prove themselves by more than the folds' noise.
        if (allowsRaw
                && (raw.accuracy() > learnt.accuracy()
                        || (!learnt.clearlyBeats(raw) && FeatureView.losesMuch(model, all)))) {
            view = FeatureView.raw(model);
        }
        Folding.Trial alone = view.raw() ? raw : learnt;
        if (model.frontEnd().isPresent() && raw.accuracy() >= learnt.accuracy()) {
            choices.say("The mean spectrum alone does as well as the features, so it is given most of the weight");
            view = FeatureView.mostlySpectrum(model, all);
            features = view.of(labelled);
            alone = labelledOnly(folding, view.of(used));
        }
        Folding.Trial saved = alone;
        graph = newGraph();
        if (graph != null) {
            saved = folding.spread(choices.classifier, view.of(used), graph, labelledRows);
            if (alone.clearlyBeats(saved)) {
                choices.say("Spreading lowers the accuracy to %.1f%%, so it is left out", saved.accuracy());
                saved = alone;
                graph = null;
            }
        }
        if (raw.clearlyBeats(saved)) {
            warned.onWarning(String.format(
                    Locale.ROOT,
                    "A classifier of the raw input has %.1f%%, and this one only %.1f%%. %s",
                    raw.accuracy(),
                    saved.accuracy(),
                    RawBypass.suits(model)
                            ? "With `allowGraph(true)` the model may use it."
                            : "A dense model of the same values may use the raw input."));
        }
        if (random.clearlyBeats(saved)) {
            warned.onWarning(String.format(
                    Locale.ROOT,
                    "Random filters have %.1f%%, and this model only %.1f%%. Try more units, or a higher density.",
                    random.accuracy(),
                    saved.accuracy()));
        }
        return new Validation(used.size(), saved, alone, learnt, random, raw);
    }

    private Folding.Trial labelledOnly(Folding folding, INDArray matrix) {
        try (matrix) {
            return folding.labelledOnly(choices.classifier, matrix);
        }
    }

    /**
     * The graph's classifier sees only the strongest components. A few more samples do not make up for that, and with
     * more labels than the folds take, a comparison would be unfair to the labels alone.
     */
    private @Nullable LabelSpreading newGraph() {
        int unlabelled = all.size() - labelled.size();
        if (!choices.spreads || unlabelled == 0) {
            return null;
        }
        if (2 * unlabelled < labelled.size() || labelled.size() > Folding.MOST_SAMPLES) {
            choices.say(
                    "The labels are not spread, since %d of the %d samples already have one",
                    labelled.size(), all.size());
            return null;
        }
        choices.say("Spreading the labels to %d unlabelled samples", unlabelled);
        return view.graph(all, labels, choices.seed);
    }

    /** Fits the chosen classifier, and returns the model's network with it. */
    PsdModel.Builder fit(Report report) {
        choices.say("Fitting the classifier");
        LinearClassifier.Fit fit = graph != null
                ? graph.fit(choices.classifier)
                : choices.classifier.fit(
                        view.raw() ? view.of(labelled) : features, labelled.oneHotLabels(classes), groups);
        report.value("classifierInput", view.toString()).value("labelsSpread", graph != null);
        if (view.raw()) {
            report.text("The classifier reads the raw input, since the features do no better.");
        }
        return PsdModel.builder(view.ending(fit), model.preprocessing())
                .provenance("labels", Integer.toString(labelled.size()))
                .provenance("regularization", String.format(Locale.ROOT, "%.3g", fit.regularization()))
                .provenance("classifierInput", view.toString())
                .provenance("labelsSpread", Boolean.toString(graph != null));
    }
}
