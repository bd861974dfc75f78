package org.psd4j.internal.pretrain;

import java.util.List;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/** Where a run's data comes from: an iterator in this JVM, or a cluster. */
public interface TrainingData {
    /** Fails now if the data could not serve all these layers. */
    void requireEnoughFor(Network network, List<PsdRuntime> plan, Settings settings);

    /** Prepares one layer's steps, on the output of the layers below as they are now. */
    StepSequence open(Network network, PsdRuntime layer, Settings settings);

    /** Its own settings that decide the result, for telling whether a checkpoint belongs to this run. */
    default String fingerprint() {
        return "";
    }

    /** Whether a step costs so much that each deserves a checkpoint. */
    default boolean hasLongSteps() {
        return false;
    }

    /** Asks for {@link #checksum} to cover all that is read from now on. */
    default void startChecksum() {}

    long checksum();

    /** How many passes have changed the state of the data, and so must be repeated on resuming. */
    default int passes() {
        return 0;
    }

    default void skipPasses(int count) {}
}
