package org.psd4j;

import java.util.Locale;
import org.psd4j.internal.pretrain.Summary;

/**
 * How a layer did over one step or one epoch, measured on each batch before it was learnt from. Losses are the terms
 * of equation 4, in the units of the layer's input, as means for one sample, patch or position of a crop.
 */
public final class PretrainReport {
    private final Summary summary;

    PretrainReport(Summary summary) {
        this.summary = summary;
    }

    /** Returns the layer's name. */
    public String layer() {
        return summary.layer();
    }

    /** Returns the epoch, from 1. */
    public int epoch() {
        return summary.epoch();
    }

    /** Returns how many samples, patches or crops this report covers. */
    public long samples() {
        return summary.statistics().samples();
    }

    /** Returns the sum of the three terms. */
    public double loss() {
        return summary.statistics().loss();
    }

    /** Returns ‖y − Bz‖². */
    public double reconstructionLoss() {
        return summary.statistics().reconstructionLoss();
    }

    /** Returns λ‖z‖₁. */
    public double sparsityLoss() {
        return summary.statistics().sparsityLoss();
    }

    /** Returns α‖z − F(y)‖². At α = 0 the weight is 1, since the predictor is then regressed on the codes. */
    public double predictionLoss() {
        return summary.statistics().predictionLoss();
    }

    /** Returns the loss on the validation data at the end of an epoch, or NaN. */
    public double validationLoss() {
        return summary.validationLoss();
    }

    public double lambda() {
        return summary.lambda();
    }

    /** Returns the share of optimal codes that are non-zero, among samples that are not all zero. */
    public double density() {
        return summary.statistics().density();
    }

    /** Returns the variance of the optimal codes over that of the predictor's error, in dB. */
    public double predictorSnr() {
        return summary.statistics().predictorSnr();
    }

    /** Returns the share of the input's variance that the optimal codes reconstruct. */
    public double explainedVariance() {
        return summary.statistics().explainedVariance();
    }

    /** Returns how many units no optimal code used. */
    public int deadUnits() {
        return summary.statistics().deadUnits();
    }

    public int restartedUnits() {
        return summary.statistics().restarts();
    }

    Summary summary() {
        return summary;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s epoch %d/%d: loss %.4g, lambda %.3g, density %.3f, predictor %.1f dB, explained %.3f, %d dead",
                layer(),
                epoch(),
                summary.epochs(),
                loss(),
                lambda(),
                density(),
                predictorSnr(),
                explainedVariance(),
                deadUnits());
    }
}
