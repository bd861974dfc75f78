package org.psd4j.internal.pretrain;

/** Hears of a run's progress. */
public interface Observer {
    void step(Summary summary);

    void epoch(Summary summary);

    void warning(String message);
}
