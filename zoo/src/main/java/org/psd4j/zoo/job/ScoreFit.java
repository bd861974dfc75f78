package org.psd4j.zoo.job;

import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;

/** Learns the network behind one kind of anomaly score. Its constructor refuses unsuitable settings and samples. */
interface ScoreFit {

    /** Trains on the healthy samples, and returns a model that still needs its threshold. */
    PsdModel.Builder fit(Warnings warned);

    /** Scores samples with the model that {@link #fit} made. */
    default double[] scores(PsdModel model, Samples samples) {
        return Anomalies.scores(AnomalyScorer.of(model), samples);
    }
}
