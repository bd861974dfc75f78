package org.psd4j.spark.internal;

import java.io.Serializable;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.pretrain.Settings;

/**
 * How a layer's samples are drawn and dealt out.
 *
 * @param perInput the mean number of samples, patches or crops to take from one input
 * @param batchSize the samples in one step of one worker
 * @param blocks the parts that the samples are dealt into, each of which is one worker's share of one round
 */
record Shares(double perInput, int batchSize, int workers, int blocks) implements Serializable {
    /** Enough steps in a round to outweigh its overhead. */
    private static final int LOCAL_STEPS = 100;

    /** Beyond this, more data makes rounds longer, so the driver's bookkeeping does not grow with it. */
    private static final int MOST_ROUNDS = 64;

    /** Smaller steps cost little less than one of this size. */
    private static final int LARGEST_BATCH_DIVISOR = 8;

    static Shares of(LayerSpec spec, Settings settings, long inputs, int tasks) {
        long samples = settings.sampleSize() != null
                ? settings.sampleSize()
                : spec.conv() == null ? inputs : (long) spec.defaultSampleSize() * tasks;
        if (spec.conv() == null) {
            samples = Math.min(samples, inputs);
        }
        // Each worker sees a share of an epoch. Smaller batches give it back some of the steps, and the mean takes out
        // their noise.
        int batchSize = settings.batchSize() != null
                ? settings.batchSize()
                : (int) Math.ceil(spec.samplesPerStep() / Math.min(LARGEST_BATCH_DIVISOR, Math.sqrt(tasks)));
        int workers = (int) Math.max(1, Math.min(tasks, samples / batchSize));
        long rounds = Math.max(1, Math.min(MOST_ROUNDS, samples / ((long) workers * batchSize * LOCAL_STEPS)));
        return new Shares((double) samples / inputs, batchSize, workers, Math.toIntExact(workers * rounds));
    }
}
