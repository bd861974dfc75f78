package org.psd4j.internal.pretrain;

import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.layer.LayerTrainer;
import org.psd4j.internal.training.Statistics;
import org.psd4j.internal.training.StepControl;

/** The training steps of one layer, epoch by epoch. */
public interface StepSequence extends AutoCloseable {
    /** How many steps an epoch has, if that is known before the first has ended. */
    OptionalLong stepsPerEpoch();

    /** Starts an epoch. */
    Iterator<? extends Step> epoch(int epoch);

    /** Returns at most this many of the samples, evenly drawn and packed. It may cost a pass over the data. */
    List<byte[]> sample(int most);

    @Override
    default void close() {}

    /** A step, which costs nothing until it is taken. */
    interface Step {
        /** Advances the trainer; {@code name} is for messages. */
        Statistics take(LayerTrainer trainer, StepControl control, Supplier<String> name);
    }

    /** A step on one batch of samples in this JVM. */
    interface LocalStep extends Step {
        Matrix samples(Supplier<String> name);

        @Override
        default Statistics take(LayerTrainer trainer, StepControl control, Supplier<String> name) {
            return trainer.step(() -> samples(name), control, name);
        }
    }
}
