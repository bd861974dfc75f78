package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.model.UsualRange;
import org.psd4j.zoo.data.Samples;

/**
 * Scores samples by how a dense model codes them. The error is the root mean square of what the predicted code leaves
 * unexplained, after normalisation, so that no column counts for more because of its units. An anomaly
 * model adds the results of its {@link AnomalyScorer}.
 */
public final class Anomalies {
    /** Other kernels and processors round differently, and must not flag the training data's own extremes. */
    private static final double SLACK = 1e-4;

    private static final UsualRange ANY = new UsualRange(0, Double.POSITIVE_INFINITY, 0, Double.POSITIVE_INFINITY);

    private Anomalies() {}

    /**
     * Scores a batch of raw samples, [batch, ...] in the model's input shape.
     *
     * @return [batch, 2]: each sample's reconstruction error, and its code's ℓ₁ norm
     * @throws IllegalStateException if the model cannot reconstruct its input
     */
    public static double[][] measure(PsdModel model, INDArray raw) {
        if (!model.canReconstruct()) {
            throw new IllegalStateException(
                    "Scoring needs a model that can reconstruct its input. Train one with the anomaly architecture.");
        }
        INDArray codes = model.codes(raw, Inference.PREDICTOR);
        INDArray samples =
                model.preprocessing().apply(raw).reshape('c', codes.rows(), -1).castTo(DataType.DOUBLE);
        INDArray rebuilt = model.raisesAlarms()
                ? model.preprocessing().apply(model.reconstruct(codes, raw))
                : model.coder().reconstruct(codes);
        INDArray residual = samples.sub(rebuilt.reshape(samples.shape()).castTo(DataType.DOUBLE));
        double[] errors = residual.norm2(1).divi(Math.sqrt(residual.columns())).toDoubleVector();
        double[] norms = codes.norm1(1).toDoubleVector();
        return IntStream.range(0, norms.length)
                .mapToObj(row -> new double[] {errors[row], norms[row]})
                .toArray(double[][]::new);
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
        DoubleStream.Builder scores = DoubleStream.builder();
        samples.as(scorer.model().preprocessing().inputType())
                .forEachBatch((batch, from) -> scorer.score(batch).forEach(result -> scores.add(result.score())));
        return scores.build().toArray();
    }

    private static int write(
            PsdModel model,
            @Nullable AnomalyScorer scorer,
            Samples samples,
            Writer out,
            Consumer<AnomalyScorer.Result> results)
            throws IOException {
        Samples data = samples.as(model.preprocessing().inputType());
        measure(model, data.read(0));
        UsualRange usual = model.usualRange().orElse(ANY);
        ResultCsv csv = new ResultCsv(
                out,
                data,
                scorer == null
                        ? List.of("error", "l1", "flag")
                        : List.of("error", "l1", "flag", "score", "alarm", "blame"));
        AtomicInteger flagged = new AtomicInteger();
        data.forEachBatch((batch, from) -> {
            double[][] scores = measure(model, batch);
            List<AnomalyScorer.Result> found = scorer == null ? List.of() : scorer.score(batch);
            for (int row = 0; row < scores.length; row++) {
                String flag = Stream.of(
                                flag("error", scores[row][0], usual.leastError(), usual.greatestError()),
                                flag("l1", scores[row][1], usual.leastNorm(), usual.greatestNorm()))
                        .flatMap(Optional::stream)
                        .collect(Collectors.joining(" "));
                flagged.addAndGet(flag.isEmpty() ? 0 : 1);
                List<Object> cells = new ArrayList<>(List.of((float) scores[row][0], (float) scores[row][1], flag));
                if (scorer != null) {
                    AnomalyScorer.Result result = found.get(row);
                    cells.addAll(List.of((float) result.score(), result.alarm() ? 1 : 0, result.blame()));
                    results.accept(result);
                }
                csv.write(from + row, cells);
            }
        });
        out.flush();
        return flagged.get();
    }

    static UsualRange range(PsdModel model, Samples training) {
        DoubleSummaryStatistics errors = new DoubleSummaryStatistics();
        DoubleSummaryStatistics norms = new DoubleSummaryStatistics();
        training.as(model.preprocessing().inputType()).forEachBatch((batch, from) -> {
            for (double[] score : measure(model, batch)) {
                errors.accept(score[0]);
                norms.accept(score[1]);
            }
        });
        return new UsualRange(errors.getMin(), errors.getMax(), norms.getMin(), norms.getMax());
    }

    private static Optional<String> flag(String what, double value, double least, double greatest) {
        return value < least * (1 - SLACK)
                ? Optional.of("low-" + what)
                : value > greatest * (1 + SLACK) ? Optional.of("high-" + what) : Optional.empty();
    }
}
