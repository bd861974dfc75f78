package org.psd4j.internal.pretrain;

/** Receives the progress of a pretraining run. */
public interface RunObserver {
    /** Whether it may look at the network after each step, whose parameters must then be up to date. */
    boolean watchesSteps();

    void step(Summary summary);

    void epoch(Summary summary);

    void warning(String message);
}
