package org.psd4j.examples.internal;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.psd4j.zoo.Pictures;

/** A line or bar chart, written as PNG. */
public final class Plot {
    private static final int WIDTH = 760;
    private static final int HEIGHT = 440;

    private final String title;
    private final String xLabel;
    private final String yLabel;
    private final Map<String, List<double[]>> series = new LinkedHashMap<>();

    public Plot(String title, String xLabel, String yLabel) {
        this.title = title;
        this.xLabel = xLabel;
        this.yLabel = yLabel;
    }

    public void add(String name, double x, double y) {
        series.computeIfAbsent(name, any -> new ArrayList<>()).add(new double[] {x, y});
    }

    public void saveLines(Path file) throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .xAxisTitle(xLabel)
                .yAxisTitle(yLabel)
                .build();
        chart.getStyler().setChartBackgroundColor(Color.WHITE);
        series.forEach((name, points) -> {
            points.sort(Comparator.comparingDouble(point -> point[0]));
            chart.addSeries(name, coordinates(points, 0), coordinates(points, 1));
        });
        Pictures.save(BitmapEncoder.getBufferedImage(chart), file);
    }

    /** Draws each series' points, in the order that they were added, over these categories. */
    public void saveBars(List<String> categories, Path file) throws IOException {
        CategoryChart chart = new CategoryChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .xAxisTitle(xLabel)
                .yAxisTitle(yLabel)
                .build();
        chart.getStyler().setChartBackgroundColor(Color.WHITE);
        series.forEach((name, points) -> chart.addSeries(name, categories, coordinates(points, 1)));
        Pictures.save(BitmapEncoder.getBufferedImage(chart), file);
    }

    private static List<Double> coordinates(List<double[]> points, int axis) {
        return points.stream().map(point -> point[axis]).toList();
    }
}
