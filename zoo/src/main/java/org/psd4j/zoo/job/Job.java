package org.psd4j.zoo.job;

import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;

/** One kind of model that {@link Training} can make. Each job has its own defaults, and writes its own report. */
interface Job {

    /** Returns the job that the choices and the samples' labels ask for. */
    static Job of(Choices choices, Samples data) {
        if (choices.architecture == Architecture.ANOMALY && choices.base == null) {
            return new DetectorJob(choices, data);
        }
        return choices.base != null || !data.classNames().isEmpty()
                ? new ClassifierJob(choices, data)
                : new FeatureJob(choices, data);
    }

    /** Refuses whatever would make {@link #fit} fail at its start, without allocating a network. */
    void check();

    TrainingResult fit(Warnings warned);
}
