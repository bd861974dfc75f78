package org.psd4j.examples;

import java.awt.image.BufferedImage;
import java.util.Arrays;
import org.psd4j.zoo.job.ScoreChart;

/** Draws anomaly scores over time. */
public final class ScorePlot {

    private ScorePlot() {}

    /**
     * Draws at least one score, in order, with the threshold as a line.
     *
     * @return the picture, in which a long log shows the highest score of each stretch, so that no alarm is lost
     */
    public static BufferedImage draw(double[] scores, double threshold) {
        return ScoreChart.draw(
                scores, Arrays.stream(scores).map(score -> threshold).toArray(), new int[scores.length]);
    }
}
