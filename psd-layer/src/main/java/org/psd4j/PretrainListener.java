package org.psd4j;

/** Hears of a {@link PsdPretrainer}'s progress, on the thread that called it. */
public interface PretrainListener {

    /** Draws a bar on standard error while an epoch runs on a terminal, and leaves a line for each epoch. */
    @SuppressWarnings("SystemConsoleNull") // isTerminal needs Java 22
    static PretrainListener progressBar() {
        return new ProgressBar(System.err, System.console() != null);
    }

    default void onStep(PretrainReport report) {}

    default void onEpoch(PretrainReport report) {}

    /** Called once for each distinct problem, which is also logged. */
    default void onWarning(String message) {}
}
