package org.psd4j.zoo.job;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.AlarmRule;
import org.psd4j.model.ImageScorer;
import org.psd4j.zoo.data.Samples;

/** Runs an {@link ImageScorer} over many images. */
public final class ImageScores {

    private ImageScores() {}

    /** {@return each image's score} */
    public static double[] of(ImageScorer scorer, Samples images) {
        return new ImageScore(scorer).scores(images);
    }

    /**
     * Writes CSV with each image's ids, score, the x and y of its worst patch, its error and, given a threshold, its
     * alarm.
     *
     * @param threshold the score above which an image raises an alarm, or infinity for none
     * @param maps a folder for the heat maps, each named as its image's path or row with ".png" added; or null
     * @return each image's score
     * @throws IOException if the writer fails, or a map cannot be written
     */
    public static double[] write(ImageScorer scorer, Samples images, double threshold, Writer out, @Nullable Path maps)
            throws IOException {
        // The threshold of a single healthy score is that score.
        AlarmRule rule = AlarmRule.of(Choices.USUAL_FALSE_ALARMS)
                .calibratedOn(
                        DoubleStream.of(threshold).filter(Double::isFinite).toArray());
        Score score = new ImageScore(scorer);
        DoubleStream.Builder scores = DoubleStream.builder();
        new ScoreRows(Results.csv(out), images.idNames(), score, new Incidents(rule), (ids, finding, outcome) -> {
                    scores.add(finding.score());
                    if (maps != null && finding instanceof ImageScore.Place place) {
                        place.draw(threshold, maps, ids.get(0));
                    }
                })
                .write(score, images);
        return scores.build().toArray();
    }
}
