package org.psd4j.zoo.job;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.XYSeries.XYSeriesRenderStyle;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Draws scores in their order, with the threshold that each had to pass, and shades the incidents. */
public final class ScoreChart {

    private static final int MOST_POINTS = 4000;

    /** One wild reading would flatten the rest of the plot, so scores are cut off at this many thresholds. */
    private static final double MOST_THRESHOLDS = 20;

    private ScoreChart() {}

    /**
     * Draws at least one score.
     *
     * @param incidents each sample's incident, or 0 for none
     * @return the picture, in which a long log shows the highest score of each stretch, so that no alarm is lost
     */
    public static BufferedImage draw(double[] scores, double[] thresholds, int[] incidents) {
        int stretch = (scores.length - 1) / MOST_POINTS + 1;
        int[] peaks = IntStream.iterate(0, start -> start < scores.length, start -> start + stretch)
                .map(start -> IntStream.range(start, Math.min(scores.length, start + stretch))
                        .reduce(
                                start,
                                (best, row) ->
                                        scores[row] - thresholds[row] > scores[best] - thresholds[best] ? row : best))
                .toArray();
        double highest = Arrays.stream(thresholds).max().orElseThrow();
        double top = Math.min(
                Arrays.stream(scores).filter(Double::isFinite).reduce(2 * highest, Math::max),
                highest > 0 ? MOST_THRESHOLDS * highest : Double.MAX_VALUE);
        double[] samples = Arrays.stream(peaks).mapToDouble(row -> row + 1).toArray();

        XYChart chart = new XYChartBuilder()
                .width(960)
                .height(400)
                .xAxisTitle("Sample")
                .yAxisTitle("Score")
                .build();
        chart.getStyler().setChartBackgroundColor(Color.WHITE);
        chart.getStyler().setYAxisMin(0.0);
        if (Arrays.stream(incidents).anyMatch(incident -> incident > 0)) {
            BitSet spanned = spans(incidents);
            double[] shade = IntStream.range(0, peaks.length)
                    .mapToDouble(
                            at -> spanned.get(at * stretch, (at + 1) * stretch).isEmpty() ? 0 : top)
                    .toArray();
            chart.addSeries("incidents", samples, shade)
                    .setXYSeriesRenderStyle(XYSeriesRenderStyle.StepArea)
                    .setMarker(SeriesMarkers.NONE)
                    .setLineColor(Color.PINK)
                    .setFillColor(Color.PINK);
        }
        chart.addSeries(
                        "score",
                        samples,
                        Arrays.stream(peaks)
                                .mapToDouble(row -> Math.min(scores[row], top))
                                .toArray())
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Color.BLUE)
                .setLineWidth(1);
        chart.addSeries(
                        "threshold",
                        samples,
                        Arrays.stream(peaks).mapToDouble(row -> thresholds[row]).toArray())
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(Color.RED);
        return BitmapEncoder.getBufferedImage(chart);
    }

    private static BitSet spans(int[] incidents) {
        BitSet spanned = new BitSet();
        Map<Integer, Integer> starts = new HashMap<>();
        for (int row = 0; row < incidents.length; row++) {
            if (incidents[row] > 0) {
                starts.putIfAbsent(incidents[row], row);
                spanned.set(starts.getOrDefault(incidents[row], row), row + 1);
            }
        }
        return spanned;
    }
}
