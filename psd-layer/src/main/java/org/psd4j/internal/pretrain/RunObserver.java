package org.psd4j.internal.pretrain;

/** Hears of a run's progress. */
public interface RunObserver {
    /** Whether it may look at the network after each step, whose parameters must then be up to date. */
    boolean watchesSteps();

    void step(Summary summary);

    void epoch(Summary summary);

    void warning(String message);
}
