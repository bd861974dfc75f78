package org.psd4j.zoo.job;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.anomaly.NearestAtom.Finding;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.Input;
import org.psd4j.model.Watch;
import org.psd4j.zoo.data.Samples;

/** The score of an anomaly model that starts with a spectrogram, and so cannot rebuild its input. It blames a band. */
record SpectrumScore(AnomalyScorer scorer) implements Score {

    private record Blamed(double score, String blame) implements Finding {

        @Override
        public List<Object> cells(Watch.Verdict verdict) {
            return List.of(ResultCsv.number(verdict.score()), verdict.alarm() ? 1 : 0, blame);
        }
    }

    @Override
    public Score reading(Input.MissingPolicy missing) {
        return new SpectrumScore(scorer.with(missing));
    }

    @Override
    public Samples prepared(Samples samples) {
        return samples.as(scorer.model().preprocessing().inputType());
    }

    @Override
    public List<String> headings() {
        return List.of("score", "alarm", "blame");
    }

    @Override
    public List<? extends Finding> examine(INDArray batch) {
        return scorer.score(batch).stream()
                .map(result -> new Blamed(result.score(), result.blame()))
                .toList();
    }
}
