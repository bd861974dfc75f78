package org.psd4j.zoo.internal;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** Paths of two whitened stages side by side, which see a photograph at different scales, and in colour. */
public final class MultiPath {
    private static final int UNITS = 512;
    private static final double DENSITY = 0.06;

    /** The first stage's kernel, stride, units, density and pooling, and the second stage's kernel. */
    private record Path(String name, int kernel, int stride, int units, double density, int pool, int secondKernel) {}

    private static final Path COLOUR = new Path("colour", 5, 2, 64, 0.1, 3, 2);
    private static final List<Path> GREY = List.of(
            new Path("fine", 5, 1, 16, 0.25, 4, 5),
            new Path("coarse", 11, 2, 32, 0.2, 4, 3),
            new Path("medium", 7, 2, 32, 0.2, 3, 3));

    private MultiPath() {}

    /** Adds the paths above the graph's input, and returns the name of the vertex that joins them. */
    public static String addTo(GraphBuilder graph, String input, int channels, Overrides overrides) {
        List<String> ends = new ArrayList<>();
        String grey = input;
        if (channels > 1) {
            ends.add(add(graph, input, COLOUR, overrides));
            grey = "grey";
            graph.addLayer(grey, new ChannelMeanLayer(), input);
        }
        for (Path path : GREY) {
            ends.add(add(graph, grey, path, overrides));
        }
        graph.addVertex("paths", new MergeVertex(), ends.toArray(String[]::new));
        return "paths";
    }

    private static String add(GraphBuilder graph, String input, Path path, Overrides overrides) {
        String name = path.name();
        // Opposite hues give opposite codes, so colour keeps its signs apart. An edge is the same either way round.
        boolean colour = path.equals(COLOUR);
        ConvPsdLayer.Builder first = WhitenedStages.onPixels(name + "1", overrides.kernel(path.kernel()), path.units())
                .stride(path.stride())
                .nonNegative(colour)
                .rectifier(colour ? Rectifier.NONE : Rectifier.ABS)
                .pooling(Pooling.average(path.pool()));
        ConvPsdLayer.Builder second = WhitenedStages.onCodes(name + "2", path.secondKernel(), UNITS, DENSITY, overrides)
                .rectifier(Rectifier.ABS);
        graph.addLayer(name + "1", overrides.lower(first, path.density()).build(), input)
                .appendLayer(name + "1-root", new PowerNormalizationLayer())
                .appendLayer(name + "2", second.build())
                .appendLayer(name + "2-root", new PowerNormalizationLayer())
                .appendLayer(name, PyramidPoolingLayer.max(1, 2, 4, 6).withUnitLevels());
        return name;
    }
}
