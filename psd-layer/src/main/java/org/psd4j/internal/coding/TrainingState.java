package org.psd4j.internal.coding;

import org.nd4j.linalg.api.ndarray.INDArray;

/** All that pretraining carries from step to step, beside the layer's {@link Parameters}. */
public final class TrainingState {
    private final long[] silence;
    private final INDArray updaterState;
    private int steps;
    private int fullBatch;

    /**
     * Takes the arrays as its own.
     *
     * @param silence for each unit, how many code vectors have passed since it was last active
     */
    public TrainingState(int steps, long[] silence, INDArray updaterState) {
        this.steps = steps;
        this.silence = silence;
        this.updaterState = updaterState;
    }

    public int steps() {
        return steps;
    }

    public long[] silence() {
        return silence;
    }

    public INDArray updaterState() {
        return updaterState;
    }

    /** The most samples that any step has had. */
    public int fullBatch() {
        return fullBatch;
    }

    /** Notes a batch's size, and returns it as a share of the largest so far. */
    public double weigh(int samples) {
        fullBatch = Math.max(fullBatch, samples);
        return (double) samples / fullBatch;
    }

    public void countSteps(int count) {
        steps += count;
    }
}
