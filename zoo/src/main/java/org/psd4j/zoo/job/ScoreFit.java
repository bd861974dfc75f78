package org.psd4j.zoo.job;

import org.psd4j.model.PsdModel;

/** Learns the network behind one kind of anomaly score. Its constructor refuses unsuitable settings and samples. */
interface ScoreFit {

    /** Trains on the healthy samples, and returns a model that still needs its threshold. */
    PsdModel.Builder fit(Warnings warned);
}
