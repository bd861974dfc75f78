package org.psd4j.zoo.job;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;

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
            Job.features(choices, data).check();
        }
    }

    @Override
    public TrainingResult fit(Warnings warned) {
        warnOfNearTwins(warned);
        TrainingResult pretrained =
                choices.base == null ? Job.features(choices, data).fit(warned) : kept(choices.base, warned);
        PsdModel features = pretrained.model();
        ClassifierChoice choice = new ClassifierChoice(choices, data, features);
        Optional<Validation> validation = choice.validate(warned);
        validation.ifPresent(found -> found.addTo(pretrained.report()));
        PsdModel.Builder model =
                choice.fit(pretrained.report()).input(features.input()).classNames(classes);
        features.provenance().forEach(model::provenance);
        features.usualRange().ifPresent(model::usualRange);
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
                        RawBypass.removedFrom(base), Scaling.keep(base.preprocessing(), data, warned::onWarning))
                .input(data.input());
        choices.recordIn(model, "features.", base);
        if (base.canReconstruct()) {
            model.usualRange(base.usualRange().orElseGet(() -> RowScore.range(base, data)));
        }
        return new TrainingResult(model.build(), warned.all(), new Report());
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
}
