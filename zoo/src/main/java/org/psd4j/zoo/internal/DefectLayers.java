package org.psd4j.zoo.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.MahalanobisLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/**
 * The anomaly architecture for images. Its output is one map, the sum of several Mahalanobis distances: of the pooled
 * codes at up to four scales, of the local brightness, and of the whole frame's brightness and contrast.
 */
public final class DefectLayers {
    /** The name of the distance that judges local brightness. */
    public static final String BRIGHTNESS = "brightness";

    /** The name of the distance that judges the whole frame, and so notices a blank or dim one. */
    public static final String FRAME = "frame";

    private static final int UNITS = 32;

    /** Each cell has a covariance, so the model grows with the square of the units. */
    private static final int MOST_UNITS = 128;

    private static final int KERNEL = 7;
    private static final double DENSITY = 0.5;
    private static final int ITERATIONS = 10;
    private static final int MOST_SCALES = 4;
    private static final int CELLS_PER_SIDE = 32;
    private static final int LEAST_SIDE = 8;

    private final GraphBuilder graph;
    private final Overrides overrides;
    private final int height;
    private final int width;
    private final int kernel;

    /** The distance between the cells of the finest scale, in pixels. It is a power of two. */
    private final int cell;

    private final List<String> distances = new ArrayList<>();

    private DefectLayers(GraphBuilder graph, int[] shape, Overrides overrides) {
        this.graph = graph;
        this.overrides = overrides;
        height = shape[1];
        width = shape[2];
        int side = Math.min(height, width);
        int wanted = (int) Math.min(side / 4.0, 1.5 * Math.sqrt((double) height * width) / CELLS_PER_SIDE);
        cell = Math.max(2, Integer.highestOneBit(wanted));
        kernel = overrides.kernel(Math.min(KERNEL, side / 2));
        if (side < LEAST_SIDE || !fits(1)) {
            throw new IllegalArgumentException(
                    "Finding defects with a kernel of %d needs images of at least %d pixels a side, but got %dx%d."
                            .formatted(kernel, Math.max(LEAST_SIDE, reach(1)), height, width));
        }
        if (overrides.units(UNITS) > MOST_UNITS) {
            throw new IllegalArgumentException(
                    "A defect model keeps a covariance for each cell, so `units(...)` can be at most %d, but got %d."
                            .formatted(MOST_UNITS, overrides.units(UNITS)));
        }
    }

    /** Adds the layers above an input of [channels, height, width], and returns the name of the map. */
    public static String addTo(GraphBuilder graph, String input, int[] shape, Overrides overrides) {
        return new DefectLayers(graph, shape, overrides).add(input, shape[0]);
    }

    private String add(String input, int channels) {
        // The codes see the image divided by its root mean square, so that a change of lighting is not a defect.
        graph.addLayer("unit-length", new LengthNormalizationLayer(), input)
                .appendVertex("image1", new ScaleVertex(Math.sqrt((double) channels * height * width)));
        for (int shrink = 1; distances.size() < MOST_SCALES && fits(shrink); shrink *= 2) {
            addScale(shrink);
        }
        graph.addLayer("local-means", average(cell, cell, cell / 2), input);
        addDistance(BRIGHTNESS, "local-means", cell, cell / 2);
        addFrame(input);
        graph.addVertex("map", new ElementWiseVertex(ElementWiseVertex.Op.Add), distances.toArray(String[]::new));
        return "map";
    }

    /** A cell's features are the roots of its pooled codes and of its channels' means. */
    private void addScale(int shrink) {
        String image = "image" + shrink;
        if (shrink > 1) {
            graph.addLayer(image, average(2, 2, 2), "image" + shrink / 2);
        }
        int units = overrides.units(UNITS);
        int stride = stride(shrink);
        ConvPsdLayer.Builder stage = new ConvPsdLayer.Builder(kernel)
                .name("codes" + shrink)
                .nOut(units)
                .removePatchMean(true)
                .whiten(true)
                .maxIterations(ITERATIONS)
                .rectifier(Rectifier.ABS)
                .pooling(Pooling.average(2 * stride).stride(stride));
        overrides.last(stage, units, Encoder.THRESHOLD, DENSITY);
        graph.addLayer("codes" + shrink, stage.build(), image)
                .addLayer("means" + shrink, average(reach(shrink), reach(shrink), stride), image)
                .addVertex("cells" + shrink, new MergeVertex(), "codes" + shrink, "means" + shrink)
                .appendLayer("features" + shrink, new PowerNormalizationLayer());
        addDistance("scale" + shrink, "features" + shrink, shrink * reach(shrink), shrink * stride);
    }

    /** The frame's features are the roots of each channel's mean, and of the mean of the finest codes. */
    private void addFrame(String input) {
        graph.addLayer("frame-means", average(height, width, 1), input)
                .addLayer(
                        "frame-cells",
                        average(cells(height, reach(1), cell), cells(width, reach(1), cell), 1),
                        "codes1")
                .appendLayer("frame-contrast", new ChannelMeanLayer())
                .addVertex("frame-values", new MergeVertex(), "frame-contrast", "frame-means")
                .appendLayer("frame-features", new PowerNormalizationLayer());
        addDistance(FRAME, "frame-features", Math.min(height, width), Math.max(height, width));
    }

    /** The cells cover {@code window} pixels of the whole image each, and lie {@code step} pixels apart. */
    private void addDistance(String name, String features, int window, int step) {
        graph.addLayer(
                name, new MahalanobisLayer(nearest(height, window, step), nearest(width, window, step)), features);
        distances.add(name);
    }

    /** For each place on one axis of the map, which has two for each cell, the cell whose centre is nearest. */
    private int[] nearest(int length, int window, int step) {
        int places = 2 * length / cell;
        int last = cells(length, window, step) - 1;
        return IntStream.range(0, places)
                .map(place -> (int) Math.round(((place + 0.5) * length / places - window / 2.0) / step))
                .map(index -> Math.max(0, Math.min(last, index)))
                .toArray();
    }

    private static int cells(int length, int window, int step) {
        return (length - window) / step + 1;
    }

    /** The distance between cells, in the pixels of an image shrunk by this factor. */
    private int stride(int shrink) {
        return Math.max(2, cell / shrink);
    }

    /** How many of those pixels a cell sees. Nothing is padded, since the padding's edge would hide the part's. */
    private int reach(int shrink) {
        return kernel + 2 * stride(shrink) - 1;
    }

    private boolean fits(int shrink) {
        return reach(shrink) <= Math.min(height, width) / shrink;
    }

    private static SubsamplingLayer average(int height, int width, int stride) {
        return new SubsamplingLayer.Builder(PoolingType.AVG)
                .kernelSize(height, width)
                .stride(stride, stride)
                .build();
    }
}
