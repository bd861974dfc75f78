package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;

/**
 * Scores samples by how a dense model codes them. The error is the root mean square of what the predicted code leaves
 * unexplained, after normalisation, so that no column counts for more because of its units. An anomaly
 * model adds the results of its {@link AnomalyScorer}.
 */
public final class Anomalies {

    private Anomalies() {}

    /**
     * Scores a batch of raw samples, [batch, ...] in the model's input shape.
     *
     * @return [batch, 2]: each sample's reconstruction error, and its code's ℓ₁ norm
     * @throws IllegalStateException if the model cannot reconstruct its input
     */
    public static double[][] measure(PsdModel model, INDArray raw) {
        return new RowScore(model, null).measure(raw);
    }

    /**
     * Writes CSV with each sample's ids, error, norm and flag, and an anomaly model's score, alarm and blame.
     *
     * @return how many samples were flagged; none are, if the model does not record its training data's range
     * @throws IllegalStateException if the model cannot reconstruct
     * @throws IOException if the writer fails
     */
    public static int write(PsdModel model, Samples samples, Writer out) throws IOException {
        return write(model, model.raisesAlarms() ? AnomalyScorer.of(model) : null, samples, out, result -> {});
    }

    /**
     * Writes the same CSV with this scorer's threshold, and hands over each sample's result in order.
     *
     * @return how many samples were flagged, which is not the number of alarms
     * @throws IOException if the writer fails
     */
    public static int write(AnomalyScorer scorer, Samples samples, Writer out, Consumer<AnomalyScorer.Result> results)
            throws IOException {
        return write(scorer.model(), scorer, samples, out, results);
    }

    /** {@return each sample's anomaly score} */
    public static double[] scores(AnomalyScorer scorer, Samples samples) {
        return new RowScore(scorer.model(), scorer).scores(samples);
    }

    private static int write(
            PsdModel model,
            @Nullable AnomalyScorer scorer,
            Samples samples,
            Writer out,
            Consumer<AnomalyScorer.Result> results)
            throws IOException {
        Score score = new RowScore(model, scorer);
        Incidents incidents = new Incidents(scorer == null ? AlarmRule.of(Choices.USUAL_FALSE_ALARMS) : scorer.rule());
        AtomicInteger flagged = new AtomicInteger();
        new ScoreRows(Results.csv(out), samples.idNames(), score, incidents, (ids, finding, outcome) -> {
                    flagged.addAndGet(finding.flagged() ? 1 : 0);
                    results.accept(
                            new AnomalyScorer.Result(outcome.verdict().score(), outcome.alarm(), finding.blame()));
                })
                .write(score, samples);
        return flagged.get();
    }
}
