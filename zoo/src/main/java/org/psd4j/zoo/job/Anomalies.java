package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.model.UsualRange;
import org.psd4j.zoo.data.Samples;

/**
 * Scores samples by how a dense model codes them. The error is the root mean square of what the predicted code leaves
 * unexplained, after normalisation, so that no column counts for more because of its units.
 */
public final class Anomalies {
    /** Other kernels and processors round differently, and must not flag the training data's own extremes. */
    private static final double SLACK = 1e-4;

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
                    "Scoring needs a model that can reconstruct its input. Train one with the dense architecture.");
        }
        INDArray codes = model.codes(raw, Inference.PREDICTOR);
        INDArray samples =
                model.preprocessing().apply(raw).reshape('c', codes.rows(), -1).castTo(DataType.DOUBLE);
        INDArray residual = samples.sub(model.coder().reconstruct(codes).castTo(DataType.DOUBLE));
        double[] errors = residual.norm2(1).divi(Math.sqrt(residual.columns())).toDoubleVector();
        double[] norms = codes.norm1(1).toDoubleVector();
        return IntStream.range(0, norms.length)
                .mapToObj(row -> new double[] {errors[row], norms[row]})
                .toArray(double[][]::new);
    }

    /**
     * Writes CSV with each sample's ids, error, norm and flag.
     *
     * @return how many samples were flagged
     * @throws IllegalStateException if the model cannot reconstruct, or does not record its training data's range
     * @throws IOException if the writer fails
     */
    public static int write(PsdModel model, Samples samples, Writer out) throws IOException {
        Samples data = samples.as(model.preprocessing().inputType());
        measure(model, data.read(0));
        UsualRange usual = model.usualRange()
                .orElseThrow(
                        () -> new IllegalStateException("This model does not record the range of its training data."));
        ResultCsv csv = new ResultCsv(out, data, List.of("error", "l1", "flag"));
        AtomicInteger flagged = new AtomicInteger();
        data.forEachBatch((batch, from) -> {
            double[][] scores = measure(model, batch);
            for (int row = 0; row < scores.length; row++) {
                String flag = Stream.of(
                                flag("error", scores[row][0], usual.leastError(), usual.greatestError()),
                                flag("l1", scores[row][1], usual.leastNorm(), usual.greatestNorm()))
                        .flatMap(Optional::stream)
                        .collect(Collectors.joining(" "));
                flagged.addAndGet(flag.isEmpty() ? 0 : 1);
                csv.write(from + row, List.of((float) scores[row][0], (float) scores[row][1], flag));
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
