package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Input.MissingPolicy;
import org.psd4j.model.PsdModel;
import org.psd4j.model.Watch;
import org.psd4j.zoo.data.Samples;

/** One way of saying how unusual a sample is. It knows nothing of thresholds, or of the samples before. */
interface Score {

    /** What a score says of one sample. */
    interface Finding {
        double score();

        /** Returns the column that explains the score, or an empty text. */
        default String blame() {
            return "";
        }

        /** Returns whether the blamed column had a blank cell, for which its mean stood in. */
        default boolean blamesFilledCell() {
            return false;
        }

        /** Returns whether the sample's error or code lies outside the range of the training data. */
        default boolean flagged() {
            return false;
        }

        /** Returns the sample's results, in the order of {@link Score#headings}. */
        List<Object> cells(Watch.Verdict verdict);
    }

    static Score of(PsdModel model) {
        if (model.raisesAlarms() && model.frontEnd().isPresent()) {
            return new SpectrumScore(AnomalyScorer.of(model));
        }
        return ImageScorer.suits(model)
                ? new ImageScore(ImageScorer.of(model))
                : new RowScore(model, model.raisesAlarms() ? AnomalyScorer.of(model) : null);
    }

    /** Returns this score for samples whose blank cells were read with the policy. */
    default Score reading(MissingPolicy missing) {
        return this;
    }

    /** Returns the samples in the form that {@link #examine} and {@link #scores} take. */
    Samples prepared(Samples samples);

    List<String> headings();

    /** Returns the columns that follow the headings under this rule. */
    default List<ScoreRows.Column> columnsFor(AlarmRule rule) {
        return rule.smooth() > 1 || rule.follow() > 0
                ? List.of(ScoreRows.Column.INCIDENT, ScoreRows.Column.THRESHOLD)
                : List.of(ScoreRows.Column.INCIDENT);
    }

    List<? extends Finding> examine(INDArray batch);

    /** Returns the scores alone, which may cost less than {@link #examine}. */
    default double[] scores(INDArray batch) {
        return examine(batch).stream().mapToDouble(Finding::score).toArray();
    }

    default double[] scores(Samples samples) {
        Score score = reading(samples.input().reading().missing());
        DoubleStream.Builder scores = DoubleStream.builder();
        prepared(samples)
                .forEachBatch(
                        (batch, from) -> Arrays.stream(score.scores(batch)).forEach(scores));
        return scores.build().toArray();
    }

    /** Returns the scores of each log by itself, so that no mean is taken across two of them. */
    default double[][] scoresByLog(Samples samples) {
        double[] scores = scores(samples);
        int[] logs = samples.runs();
        return IntStream.range(0, scores.length)
                .boxed()
                .collect(Collectors.groupingBy(row -> logs[row], TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(rows -> rows.stream().mapToDouble(row -> scores[row]).toArray())
                .toArray(double[][]::new);
    }
}
