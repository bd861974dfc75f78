package org.psd4j.internal.pretrain;

import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Sgd;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.predictor.Predictor;
import org.psd4j.internal.training.StepControl;

/**
 * Which updater a layer trains with, and how its steps shrink over a run.
 *
 * @param updater absent when the layer's own is used
 * @param shape absent unless the updater is the default: one that the user chose is applied as it is
 */
record LearningRateSchedule(
        @Nullable IUpdater updater, @Nullable Predictor shape) {
    /** No unit is restarted after this share of a run. */
    private static final double LAST_RESTART = 0.8;

    private static final double LEAST_ENDLESS_SHARE = 0.25;
    private static final double STEPS_TO_SETTLE = 500;

    /** Every predictor's own schedule has reached its full rate by this step. */
    private static final int WARM_UP = 50;

    /** DL4J's default, Sgd(1e-3), is far too slow here, so it is taken to mean that the user made no choice. */
    static LearningRateSchedule of(PsdRuntime layer, @Nullable IUpdater chosen) {
        IUpdater own = layer.layerConf().getIUpdater();
        if (chosen != null || (own != null && !own.equals(new Sgd()))) {
            return new LearningRateSchedule(chosen, null);
        }
        // Adam moves every weight about equally, so a filter's response moves with the root of its length.
        double rate = Math.min(1e-2, 0.09 / Math.sqrt(layer.spec().geometry().atomLength()));
        return new LearningRateSchedule(new Adam(rate), layer.spec().objective().predictor());
    }

    /**
     * The control for a step of a run that has no end. The rate falls only so far that the layer can still follow a
     * change.
     */
    StepControl endless(int steps) {
        double settling = Math.max(LEAST_ENDLESS_SHARE, 1 / Math.sqrt(1 + steps / STEPS_TO_SETTLE));
        return new StepControl(0, shape == null ? 1 : settling * shape.damping(Math.min(steps, WARM_UP), 0), true);
    }

    /** The control for a step that comes after {@code done} of the run, from 0 to 1. */
    StepControl control(int epoch, int steps, double done) {
        return new StepControl(epoch, shape == null ? 1 : shape.damping(steps, done), done < LAST_RESTART);
    }
}
