package org.psd4j.zoo.job;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.anomaly.NearestAtom.Finding;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Inference;
import org.psd4j.model.Input.MissingPolicy;
import org.psd4j.model.PsdModel;
import org.psd4j.model.UsualRange;
import org.psd4j.model.Watch;
import org.psd4j.zoo.data.Samples;

/** Scores rows and windows by how a dense model codes them and, for an anomaly model, by their nearest atom. */
final class RowScore implements Score {

    /** Other kernels and processors round differently, and must not flag the training data's own extremes. */
    private static final double SLACK = 1e-4;

    /** The network computes in floats, whose squares would overflow on a sample with a greater score. */
    private static final double GREATEST_CODED = 1e15;

    private static final UsualRange ANY = new UsualRange(0, Double.POSITIVE_INFINITY, 0, Double.POSITIVE_INFINITY);

    private final PsdModel model;
    private final @Nullable AnomalyScorer scorer;

    private record Coded(double error, double l1, String flag) implements Finding {
        @Override
        public double score() {
            return error;
        }

        @Override
        public boolean flagged() {
            return !flag.isEmpty();
        }

        @Override
        public List<Object> cells(Watch.Verdict verdict) {
            return List.of((float) error, (float) l1, flag);
        }
    }

    private record Blamed(Coded coded, double score, String blame, boolean blamesFilledCell) implements Finding {
        @Override
        public boolean flagged() {
            return coded.flagged();
        }

        @Override
        public List<Object> cells(Watch.Verdict verdict) {
            List<Object> cells = new ArrayList<>(coded.cells(verdict));
            cells.addAll(List.of(ResultCsv.number(verdict.score()), verdict.alarm() ? 1 : 0, blame));
            return cells;
        }
    }

    RowScore(PsdModel model, @Nullable AnomalyScorer scorer) {
        if (!model.canReconstruct()) {
            throw new IllegalStateException(
                    "Scoring needs a model that can reconstruct its input. Train one with the anomaly architecture.");
        }
        this.model = model;
        this.scorer = scorer;
    }

    @Override
    public Score reading(MissingPolicy missing) {
        return scorer == null || missing == MissingPolicy.REFUSE ? this : new RowScore(model, scorer.with(missing));
    }

    @Override
    public Samples prepared(Samples samples) {
        return scorer == null
                ? samples.as(model.preprocessing().inputType())
                : samples.as(DataType.DOUBLE).withGaps();
    }

    @Override
    public List<String> headings() {
        return scorer == null
                ? List.of("error", "l1", "flag")
                : List.of("error", "l1", "flag", "score", "alarm", "blame");
    }

    @Override
    public List<ScoreRows.Column> columnsFor(AlarmRule rule) {
        return scorer == null ? List.of() : Score.super.columnsFor(rule);
    }

    @Override
    public double[] scores(INDArray batch) {
        return scorer == null ? Score.super.scores(batch) : scorer.scores(batch);
    }

    @Override
    public List<? extends Finding> examine(INDArray batch) {
        if (scorer == null) {
            return Arrays.stream(measure(batch))
                    .map(pair -> coded(pair[0], pair[1]))
                    .toList();
        }
        List<AnomalyScorer.Result> results = scorer.score(batch);
        double[][] rows = batch.reshape('c', results.size(), -1).toDoubleMatrix();
        double[][] measures = measure(codable(batch, rows, results));
        List<Finding> findings = new ArrayList<>();
        for (int row = 0; row < rows.length; row++) {
            AnomalyScorer.Result result = results.get(row);
            Coded coded = result.score() > GREATEST_CODED
                    ? coded(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY)
                    : coded(measures[row][0], measures[row][1]);
            boolean filled = scorer.missing() == MissingPolicy.MEAN && hasBlank(rows[row], result.blame());
            findings.add(new Blamed(coded, result.score(), result.blame(), filled));
        }
        return findings;
    }

    private boolean hasBlank(double[] sample, String column) {
        int steps = model.input().steps();
        List<String> names = Objects.requireNonNull(scorer).columnNames();
        return IntStream.range(0, sample.length)
                .anyMatch(
                        at -> Double.isNaN(sample[at]) && names.get(at / steps).equals(column));
    }

    /** The network takes neither blanks nor huge readings, so the training data's means stand in for them. */
    private INDArray codable(INDArray batch, double[][] rows, List<AnomalyScorer.Result> results) {
        int steps = model.input().steps();
        double[] means = model.preprocessing().fillValues().orElseGet(model.preprocessing()::mean);
        double[][] codable = new double[rows.length][rows[0].length];
        for (int row = 0; row < rows.length; row++) {
            boolean huge = results.get(row).score() > GREATEST_CODED;
            for (int at = 0; at < rows[row].length; at++) {
                double mean = means.length == 0 ? 0 : means[at / steps % means.length];
                codable[row][at] = huge || Double.isNaN(rows[row][at]) ? mean : rows[row][at];
            }
        }
        return Nd4j.createFromArray(codable)
                .reshape(batch.shape())
                .castTo(model.preprocessing().inputType());
    }

    /** Returns each sample's reconstruction error, and its code's ℓ₁ norm. */
    double[][] measure(INDArray raw) {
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

    static UsualRange range(PsdModel model, Samples training) {
        RowScore score = new RowScore(model, null);
        DoubleSummaryStatistics errors = new DoubleSummaryStatistics();
        DoubleSummaryStatistics norms = new DoubleSummaryStatistics();
        score.prepared(training).forEachBatch((batch, from) -> {
            for (double[] pair : score.measure(batch)) {
                errors.accept(pair[0]);
                norms.accept(pair[1]);
            }
        });
        return new UsualRange(errors.getMin(), errors.getMax(), norms.getMin(), norms.getMax());
    }

    private Coded coded(double error, double l1) {
        UsualRange usual = model.usualRange().orElse(ANY);
        String flags = flag("error", error, usual.leastError(), usual.greatestError()) + " "
                + flag("l1", l1, usual.leastNorm(), usual.greatestNorm());
        return new Coded(error, l1, flags.strip());
    }

    private static String flag(String what, double value, double least, double greatest) {
        return value < least * (1 - SLACK) ? "low-" + what : value > greatest * (1 + SLACK) ? "high-" + what : "";
    }
}
