package org.psd4j.internal.pretrain;

import org.psd4j.internal.training.Statistics;

/**
 * How a layer did over one step or one epoch.
 *
 * @param epoch from 1
 * @param step the steps of this epoch so far
 * @param stepsPerEpoch zero if not known yet
 * @param validationLoss NaN if it was not measured
 */
public record Summary(
        String layer,
        int epoch,
        int epochs,
        long step,
        long stepsPerEpoch,
        double lambda,
        Statistics statistics,
        double validationLoss) {}
