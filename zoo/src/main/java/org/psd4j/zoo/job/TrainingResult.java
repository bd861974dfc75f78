package org.psd4j.zoo.job;

import java.util.List;
import java.util.Optional;
import org.psd4j.PretrainResult;
import org.psd4j.model.PsdModel;

/** A trained model, and how its training went. */
public final class TrainingResult {
    private final PsdModel model;
    private final Optional<PretrainResult> pretraining;
    private final Optional<Validation> validation;
    private final Optional<HeldOutFit> heldOut;
    private final List<String> warnings;
    private final Report report;

    TrainingResult(PsdModel model, List<String> warnings, Report report) {
        this(model, Optional.empty(), Optional.empty(), Optional.empty(), warnings, report);
    }

    TrainingResult(
            PsdModel model,
            Optional<PretrainResult> pretraining,
            Optional<Validation> validation,
            Optional<HeldOutFit> heldOut,
            List<String> warnings,
            Report report) {
        this.report = report;
        this.heldOut = heldOut;
        this.model = model;
        this.pretraining = pretraining;
        this.validation = validation;
        this.warnings = warnings;
    }

    /** {@return the model, with its classifier if there were labels} */
    public PsdModel model() {
        return model;
    }

    /** {@return how pretraining went, or nothing for an anomaly model or features from another model} */
    public Optional<PretrainResult> pretraining() {
        return pretraining;
    }

    /** {@return the cross-validated accuracy, or nothing with fewer than two distinct labelled samples a class} */
    public Optional<Validation> validation() {
        return validation;
    }

    /** {@return the fit on unseen samples, for a dense top-k model that was trained on at least 500} */
    public Optional<HeldOutFit> heldOut() {
        return heldOut;
    }

    /** {@return each distinct warning of the run, those of pretraining included, in the order that they arose} */
    public List<String> warnings() {
        return warnings;
    }

    /** {@return the figures that {@code psd train} prints} */
    public Report report() {
        return report;
    }
}
