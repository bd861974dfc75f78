package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.anomaly.NearestAtom.Finding;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Watch;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;

/** Scores an image by its most unusual place, and draws heat maps. */
record ImageScore(ImageScorer scorer) implements Score {

    /** Without a threshold, a map is fully red at this multiple of its image's error. */
    private static final double USUAL_PEAK = 3;

    record Place(ImageScorer.Result result, INDArray batch, int row) implements Finding {
        @Override
        public double score() {
            return result.score();
        }

        @Override
        public List<Object> cells(Watch.Verdict verdict) {
            return List.of((float) result.score(), (float) result.x(), (float) result.y(), (float) result.error());
        }

        /** Red sets in at two thirds of the threshold, which leaves a healthy image mostly grey. */
        void draw(double threshold, Path folder, String name) {
            Path file = folder.resolve(name + ".png");
            if (!file.toAbsolutePath()
                    .normalize()
                    .startsWith(folder.toAbsolutePath().normalize())) {
                throw new IllegalArgumentException("The map %s would lie outside %s.".formatted(file, folder));
            }
            double limit = Double.isFinite(threshold) ? threshold : USUAL_PEAK * result.error();
            INDArray image = batch.get(NDArrayIndex.interval(row, row + 1));
            try {
                Pictures.save(new Thumbnails(image).withHeat((x, y) -> 3 * result.errorAt(x, y) / limit - 2), file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public Samples prepared(Samples samples) {
        return samples;
    }

    @Override
    public List<String> headings() {
        return List.of("score", "x", "y", "error");
    }

    @Override
    public List<ScoreRows.Column> columnsFor(AlarmRule rule) {
        return Double.isFinite(rule.threshold()) ? List.of(ScoreRows.Column.ALARM) : List.of();
    }

    @Override
    public List<Place> examine(INDArray batch) {
        List<ImageScorer.Result> results = scorer.score(batch);
        return IntStream.range(0, results.size())
                .mapToObj(row -> new Place(results.get(row), batch, row))
                .toList();
    }
}
