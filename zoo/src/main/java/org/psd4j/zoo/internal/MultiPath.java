package org.psd4j.zoo.internal;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** Paths of two stages side by side, which see a photograph at different scales, and in colour. */
public final class MultiPath {
    private static final int UNITS = 512;
    private static final double DENSITY = 0.04;

    /** The two-stage path's features are never zero, so at unit length they vary less. This evens the paths out. */
    private static final double TWO_STAGE_WEIGHT = 1.6;

    /** A path of two whitened stages. The settings before {@code secondKernel} belong to the first stage. */
    private record Path(
            String name,
            int kernel,
            int stride,
            int units,
            double density,
            Pooling pooling,
            int secondKernel,
            boolean secondNonNegative) {}

    private static final Path COLOUR =
            new Path("colour", 5, 2, 64, 0.1, Pooling.average(6).stride(3), 3, true);
    private static final List<Path> GREY = List.of(
            new Path("fine", 7, 1, 32, 0.3, Pooling.average(10).stride(5), 4, false),
            new Path("coarse", 11, 2, 32, 0.2, Pooling.average(4), 3, true));

    private MultiPath() {}

    /** Adds the paths above the graph's input, and returns the name of the vertex that joins them. */
    public static String addTo(GraphBuilder graph, String input, int channels, Overrides overrides) {
        overrides.refuseSignedCodes("multi-path");
        List<String> ends = new ArrayList<>();
        String grey = input;
        if (channels > 1) {
            ends.add(addWhitened(graph, input, COLOUR, overrides));
            grey = "grey";
            graph.addLayer(grey, new ChannelMeanLayer(), input);
        }
        for (Path path : GREY) {
            ends.add(addWhitened(graph, grey, path, overrides));
        }
        ends.add(addTwoStage(graph, grey, overrides));
        graph.addVertex("paths", new MergeVertex(), ends.toArray(String[]::new));
        return "paths";
    }

    private static String addWhitened(GraphBuilder graph, String input, Path path, Overrides overrides) {
        String name = path.name();
        // Opposite hues give opposite codes, so colour keeps its signs apart. An edge is the same either way round.
        ConvPsdLayer.Builder first = WhitenedStages.onPixels(name + "1", overrides.kernel(path.kernel()), path.units())
                .stride(path.stride())
                .pooling(path.pooling());
        overrides.lower(rectified(first, path.equals(COLOUR)), path.density());
        ConvPsdLayer.Builder second =
                WhitenedStages.onCodes(name + "2", path.secondKernel(), UNITS, DENSITY, overrides);
        graph.addLayer(name + "1", first.build(), input)
                .appendLayer(name + "1-root", new PowerNormalizationLayer())
                .appendLayer(
                        name + "2", rectified(second, path.secondNonNegative()).build())
                .appendLayer(name + "2-root", new PowerNormalizationLayer())
                .appendLayer(name, PyramidPoolingLayer.max(1, 2, 4, 6).withUnitLevels());
        return name;
    }

    private static ConvPsdLayer.Builder rectified(ConvPsdLayer.Builder stage, boolean nonNegative) {
        return nonNegative ? stage.nonNegative(true) : stage.rectifier(Rectifier.ABS);
    }

    /** This path normalises contrast where the others whiten, so its errors differ from theirs. */
    private static String addTwoStage(GraphBuilder graph, String input, Overrides overrides) {
        List<Layer> layers = Stacks.onRawPixels(TwoStage.layers(1, overrides));
        graph.addLayer("two-stage0", layers.get(0), input);
        for (int index = 1; index < layers.size(); index++) {
            graph.appendLayer("two-stage" + index, layers.get(index));
        }
        graph.appendVertex("two-stage", new ScaleVertex(TWO_STAGE_WEIGHT));
        return "two-stage";
    }
}
