package org.psd4j.zoo.job;

import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.Preprocessing;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;

/** One kind of model that {@link Training} can make. Each job has its own defaults, and writes its own report. */
interface Job {

    /** Returns the job that the choices and the samples' labels ask for. */
    static Job of(Choices choices, Samples data) {
        if (choices.base != null) {
            choices.refuse(
                    "`from(...)` keeps the model's features as they are",
                    Choices.Setting.ARCHITECTURE,
                    Choices.Setting.ADJUST,
                    Choices.Setting.SPECTROGRAM,
                    Choices.Setting.NORMALIZATION,
                    Choices.Setting.EPOCHS,
                    Choices.Setting.BATCH_SIZE,
                    Choices.Setting.PRETRAINING,
                    Choices.Setting.CONTINUING);
        }
        if (choices.continued != null) {
            choices.refuse(
                    "`continuing(...)` keeps the model's layers and normalisation",
                    Choices.Setting.ARCHITECTURE,
                    Choices.Setting.ADJUST,
                    Choices.Setting.SPECTROGRAM,
                    Choices.Setting.NORMALIZATION);
        }
        if (choices.base != null && !choices.spreads) {
            choices.refuse("the features are kept and the labels are not spread", Choices.Setting.UNLABELLED);
        }
        if (choices.architecture == Architecture.ANOMALY
                || (choices.continued != null && choices.continued.raisesAlarms())) {
            choices.refuse("an anomaly model has no classes", Choices.Setting.CLASSIFIER, Choices.Setting.SPREAD);
            return new DetectorJob(choices, data);
        }
        choices.refuse(
                "only --arch anomaly raises alarms",
                Choices.Setting.FALSE_ALARMS,
                Choices.Setting.CALIBRATE,
                Choices.Setting.SMOOTH,
                Choices.Setting.FOLLOW);
        if (choices.base != null || !data.classNames().isEmpty()) {
            return new ClassifierJob(choices, data);
        }
        choices.refuse("the samples have no labels", Choices.Setting.CLASSIFIER, Choices.Setting.SPREAD);
        return features(choices, data);
    }

    /** Returns the job that pretrains features, new or continued. */
    static Job features(Choices choices, Samples data) {
        return choices.continued == null
                ? new FeatureJob(choices, data)
                : new ContinuedJob(choices, data, choices.continued);
    }

    /** Refuses whatever would make {@link #fit} fail at its start, without allocating a network. */
    void check();

    TrainingResult fit(Warnings warned);

    /** The samples as a network takes them. They are normalised before rounding, which large offsets need. */
    static Samples normalised(Samples raw, Preprocessing preprocessing) {
        return raw.as(preprocessing.inputType()).map(preprocessing::apply).as(DataType.FLOAT);
    }
}
