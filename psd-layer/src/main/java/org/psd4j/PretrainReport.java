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

    /** {@return the layer's name} */
    public String layer() {
        return summary.layer();
    }

    /** {@return the epoch, from 1} */
    public int epoch() {
        return summary.epoch();
    }

    /** {@return how many samples, patches or crops this report covers} */
    public long samples() {
        return summary.statistics().samples();
    }

    /** {@return the sum of the three terms} */
    public double loss() {
        return summary.statistics().loss();
    }

    /** {@return ‖y − Bz‖²} */
    public double reconstructionLoss() {
        return summary.statistics().reconstructionLoss();
    }

    /** {@return λ‖z‖₁} */
    public double sparsityLoss() {
        return summary.statistics().sparsityLoss();
    }

    /** {@return α‖z − F(y)‖²} At α = 0 the weight is 1, since the predictor is then regressed on the codes. */
    public double predictionLoss() {
        return summary.statistics().predictionLoss();
    }

    /** {@return the loss on the validation data at the end of an epoch, or NaN} */
    public double validationLoss() {
        return summary.validationLoss();
    }

    /** {@return the λ in force, in the units of the layer's input} */
    public double lambda() {
        return summary.lambda();
    }

    /** {@return the share of optimal codes that are non-zero, among samples that are not all zero} */
    public double density() {
        return summary.statistics().density();
    }

    /** {@return the variance of the optimal codes over that of the predictor's error, in dB} */
    public double predictorSnr() {
        return summary.statistics().predictorSnr();
    }

    /** {@return the share of the input's variance that the optimal codes reconstruct} */
    public double explainedVariance() {
        return summary.statistics().explainedVariance();
    }

    /** {@return how many units no optimal code used} */
    public int deadUnits() {
        return summary.statistics().deadUnits();
    }

    /** {@return how many dead units were restarted from badly reconstructed samples} */
    public int restartedUnits() {
        return summary.statistics().restarts();
    }

    Summary summary() {
        return summary;
    }

    @Override
    public String toString() {
        // At α = ∞ the codes are the prediction, so it has no error to report.
        String predictor = predictorSnr() == Double.POSITIVE_INFINITY
                ? ""
                : String.format(Locale.ROOT, ", predictor %.1f dB", predictorSnr());
        return String.format(
                Locale.ROOT,
                "%s epoch %d/%d: loss %.4g, lambda %.3g, density %.3f%s, explained %.3f, %d dead",
                layer(),
                epoch(),
                summary.epochs(),
                loss(),
                lambda(),
                density(),
                predictor,
                explainedVariance(),
                deadUnits());
    }
}
