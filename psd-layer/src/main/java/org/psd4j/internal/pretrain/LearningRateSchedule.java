package org.psd4j.internal.pretrain;

import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Sgd;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.training.StepControl;

/**
 * Which updater a layer trains with, and how its steps shrink over a run.
 *
 * @param updater absent when the layer's own is used
 * @param decays true only for the default updater: one that the user chose is applied as it is
 */
public record LearningRateSchedule(@Nullable IUpdater updater, boolean decays) {
    /** Besides falling to zero over the run, the learning rate decays as 1/√steps after this many steps. */
    private static final double SETTLING_STEPS = 2000;
    /** No unit is restarted after this share of a run. */
    private static final double LAST_RESTART = 0.8;

    /** DL4J's default, Sgd(1e-3), is far too slow here, so it is taken to mean that the user made no choice. */
    public static LearningRateSchedule of(PsdRuntime layer, @Nullable IUpdater chosen) {
        IUpdater own = layer.layerConf().getIUpdater();
        if (chosen != null || (own != null && !own.equals(new Sgd()))) {
            return new LearningRateSchedule(chosen, false);
        }
        // Adam moves every weight about equally, so a filter's response moves with the root of its length.
        return new LearningRateSchedule(
                new Adam(Math.min(1e-2, 0.09 / Math.sqrt(layer.spec().geometry().atomLength()))), true);
    }

    /** The control for a step that comes after {@code done} of the run, from 0 to 1. */
    public StepControl control(int epoch, int steps, double done) {
        double damping = decays ? Math.max(0, 1 - done) / Math.sqrt(1 + steps / SETTLING_STEPS) : 1;
        return new StepControl(epoch, damping, done < LAST_RESTART);
    }
}
