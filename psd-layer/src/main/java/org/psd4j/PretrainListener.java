package org.psd4j;

/** Hears of a {@link PsdPretrainer}'s progress, on the thread that called it. */
public interface PretrainListener {

    /**
     * Draws a bar on standard error while an epoch runs on a terminal, and leaves a line for each epoch.
     *
     * @return a new listener
     */
    @SuppressWarnings("SystemConsoleNull") // isTerminal needs Java 22
    static PretrainListener progressBar() {
        return new ProgressBar(System.err, System.console() != null);
    }

    /**
     * Says whether {@link #onStep} looks at the network. Its parameters are copied in after every step only if some
     * listener does, and otherwise after every epoch, which is faster for wide layers.
     *
     * @return true by default
     */
    default boolean watchesNetwork() {
        return true;
    }

    /** Called after each step, with the figures of its batch. */
    default void onStep(PretrainReport report) {}

    /** Called after each epoch of each layer, with the figures of the whole epoch. */
    default void onEpoch(PretrainReport report) {}

    /** Called once for each distinct problem, which is also logged. */
    default void onWarning(String message) {}
}
