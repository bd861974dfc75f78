package org.psd4j.zoo.job;

import org.psd4j.zoo.RandomFilters;

/**
 * Cross-validated accuracy in percent: of the saved classifier, and of classifiers of the labels alone on the features
 * and on two controls, {@link RandomFilters random filters} and the raw input. Pretraining has seen the held-out
 * samples, but never their labels. A spread is a standard deviation over the folds.
 */
public final class Validation {
    private final int samples;
    private final Folding.Trial saved;
    private final Folding.Trial labelledOnly;
    private final Folding.Trial features;
    private final Folding.Trial random;
    private final Folding.Trial raw;

    Validation(
            int samples,
            Folding.Trial saved,
            Folding.Trial labelledOnly,
            Folding.Trial features,
            Folding.Trial random,
            Folding.Trial raw) {
        this.samples = samples;
        this.saved = saved;
        this.labelledOnly = labelledOnly;
        this.features = features;
        this.random = random;
        this.raw = raw;
    }

    /** {@return how many labelled samples took part: all, up to 3,000} */
    public int samples() {
        return samples;
    }

    /** {@return the number of folds: 5, or fewer if the classes are small} */
    public int folds() {
        return saved.accuracies().length;
    }

    /** {@return the mean accuracy over the folds, of a classifier that is made as the saved one is} */
    public double accuracy() {
        return saved.accuracy();
    }

    /** {@return the standard deviation of the accuracy over the folds} */
    public double spread() {
        return saved.deviation();
    }

    /** {@return the accuracy that the saved classifier has, or would have, when no labels are spread} */
    public double labelledOnlyAccuracy() {
        return labelledOnly.accuracy();
    }

    /** {@return the mean accuracy over the same folds, on the same network with random filters} */
    public double randomFilterAccuracy() {
        return random.accuracy();
    }

    /** {@return the standard deviation of the accuracy with random filters} */
    public double randomFilterSpread() {
        return random.deviation();
    }

    /** {@return the mean accuracy over the same folds, on the raw input} */
    public double rawAccuracy() {
        return raw.accuracy();
    }

    /** {@return the standard deviation of the accuracy on the raw input} */
    public double rawSpread() {
        return raw.deviation();
    }

    void addTo(Report report) {
        Report.Table table = report.value("accuracy", accuracy())
                .value("accuracySpread", spread())
                .value("labelledOnlyAccuracy", labelledOnlyAccuracy())
                .value("featureAccuracy", features.accuracy())
                .value("randomFilterAccuracy", randomFilterAccuracy())
                .value("randomFilterAccuracySpread", randomFilterSpread())
                .value("rawAccuracy", rawAccuracy())
                .value("rawAccuracySpread", rawSpread())
                .table(
                        "%d-fold cross-validation on %d samples".formatted(folds(), samples),
                        "Accuracy, %",
                        "Deviation");
        if (!saved.equals(labelledOnly)) {
            table.row("With the labels spread", accuracy(), spread());
        }
        table.row("PSD features", features.accuracy(), features.deviation())
                .row("Random filters", randomFilterAccuracy(), randomFilterSpread())
                .row("Raw input", rawAccuracy(), rawSpread());
    }
}
