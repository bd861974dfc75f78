package org.psd4j.examples;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Draws anomaly scores over time. */
public final class ScorePlot {
    private static final int MOST_POINTS = 4000;

    private ScorePlot() {}

    /**
     * Draws at least one score, in order, with the threshold as a line.
     *
     * @return the picture, in which a long log shows the highest score of each stretch, so that no alarm is lost
     */
    public static BufferedImage draw(double[] scores, double threshold) {
        int stretch = (scores.length - 1) / MOST_POINTS + 1;
        int[] starts = IntStream.iterate(0, start -> start < scores.length, start -> start + stretch)
                .toArray();
        double top = Arrays.stream(scores).filter(Double::isFinite).reduce(2 * threshold, Math::max);
        double[] peaks = Arrays.stream(starts)
                .mapToDouble(start -> Arrays.stream(scores, start, Math.min(scores.length, start + stretch))
                        .reduce(0, Math::max))
                .map(peak -> Math.min(peak, top))
                .toArray();
        XYChart chart = new XYChartBuilder()
                .width(960)
                .height(400)
                .xAxisTitle("Sample")
                .yAxisTitle("Score")
                .build();
        chart.getStyler().setChartBackgroundColor(Color.WHITE);
        chart.getStyler().setYAxisMin(0.0);
        chart.addSeries(
                        "score",
                        Arrays.stream(starts).mapToDouble(start -> start + 1).toArray(),
                        peaks)
                .setMarker(SeriesMarkers.NONE)
                .setLineWidth(1);
        chart.addSeries("threshold", new double[] {1, scores.length}, new double[] {threshold, threshold})
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Color.RED);
        return BitmapEncoder.getBufferedImage(chart);
    }
}
