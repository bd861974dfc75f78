package org.psd4j.zoo.job;

import java.util.Optional;
import org.psd4j.PretrainResult;
import org.psd4j.model.PsdModel;

/** A trained model, and how its training went. */
public final class TrainingResult {
    private final PsdModel model;
    private final Optional<PretrainResult> pretraining;
    private final Optional<Validation> validation;

    TrainingResult(PsdModel model, Optional<PretrainResult> pretraining, Optional<Validation> validation) {
        this.model = model;
        this.pretraining = pretraining;
        this.validation = validation;
    }

    public PsdModel model() {
        return model;
    }

    /** Returns nothing if the features came from another model. */
    public Optional<PretrainResult> pretraining() {
        return pretraining;
    }

    /** Returns nothing without labels, or with only one a class. */
    public Optional<Validation> validation() {
        return validation;
    }
}
