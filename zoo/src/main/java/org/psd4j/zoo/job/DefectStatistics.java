package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.MahalanobisLayer;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.DefectLayers;

/** Teaches a defect model what healthy images look like through its filters. */
public final class DefectStatistics {
    /** Fewer images than this give no covariance once one of them is left out. */
    private static final int LEAST_IMAGES = 4;

    /** Each distance is measured against this percentile of the healthy images' greatest values of it. */
    private static final double USUAL_PERCENTILE = 90;

    private static final int MOST_IMAGES_TO_WEIGH = 64;
    private static final int IMAGES_PER_MESSAGE = 500;

    /** The scales share a weight of 1. These two add little to it, unless an image is far from every healthy one. */
    private static final Map<String, Double> WEIGHTS = Map.of(DefectLayers.BRIGHTNESS, 0.15, DefectLayers.FRAME, 0.05);

    /** One distance of the graph, with what has been gathered for it. */
    private record Distance(String name, String source, CellGaussians cells, DescriptiveStatistics peaks) {
        void addPeaks(INDArray maps) {
            for (double peak : maps.max(1, 2, 3).toDoubleVector()) {
                peaks.addValue(cells.leftOut(peak));
            }
        }
    }

    private DefectStatistics() {}

    /**
     * Keeps a defect model's filters, and estimates its means and covariances anew. Random filters need this before
     * they can serve as a control.
     *
     * @return a model without a threshold
     * @throws IllegalArgumentException unless it is a defect model, and the images have its shape
     * @throws IllegalStateException if there are fewer than four images
     */
    public static PsdModel refit(PsdModel model, Samples healthy) {
        if (!ImageScorer.suits(model) || !ImageScorer.of(model).findsDefects()) {
            throw new IllegalArgumentException("Only an anomaly model of images has statistics to refit.");
        }
        requireEnough(healthy);
        ComputationGraph graph = (ComputationGraph) model.network();
        fit(graph, healthy.map(model.preprocessing()::apply), message -> {});
        return PsdModel.builder(graph, model.preprocessing()).build();
    }

    static void requireEnough(Samples healthy) {
        if (healthy.size() < LEAST_IMAGES) {
            throw new IllegalStateException(
                    "A defect model needs %d images to train on, besides those that set its threshold, and has %d."
                            .formatted(LEAST_IMAGES, healthy.size()));
        }
    }

    /** Sets the parameters of the graph's {@link MahalanobisLayer}s. */
    static void fit(ComputationGraph graph, Samples healthy, Consumer<String> progress) {
        List<Distance> distances = Arrays.stream(graph.getLayers())
                .filter(layer -> layer.conf().getLayer() instanceof MahalanobisLayer)
                .map(layer -> distance(graph, layer))
                .toList();
        healthy.forEachBatch((batch, from) -> {
            if (from % IMAGES_PER_MESSAGE < batch.size(0)) {
                progress.accept("Measuring healthy images: %d of %d done".formatted(from, healthy.size()));
            }
            Map<String, INDArray> maps = graph.feedForward(batch, false);
            distances.forEach(distance -> distance.cells.add(Objects.requireNonNull(maps.get(distance.source))));
        });
        distances.forEach(distance -> distance.cells.store());

        some(healthy, MOST_IMAGES_TO_WEIGH, graph.conf().getSeed()).forEachBatch((batch, from) -> {
            Map<String, INDArray> maps = graph.feedForward(batch, false);
            distances.forEach(distance -> distance.addPeaks(Objects.requireNonNull(maps.get(distance.name))));
        });
        for (Distance distance : distances) {
            double weight = WEIGHTS.getOrDefault(distance.name, 1.0 / (distances.size() - WEIGHTS.size()));
            // Identical images lie at distance zero, which would make any difference count without limit.
            distance.cells.scale(weight / Math.max(1, distance.peaks.getPercentile(USUAL_PERCENTILE)));
        }
    }

    /** Draws at most this many of the images. */
    static Samples some(Samples images, int most, long seed) {
        return images.select(Arrays.stream(Draws.permutation(images.size(), Draws.at(seed, 1)))
                .limit(most)
                .sorted()
                .toArray());
    }

    private static Distance distance(ComputationGraph graph, Layer layer) {
        String name = layer.conf().getLayer().getLayerName();
        List<String> sources = Objects.requireNonNull(
                graph.getConfiguration().getVertexInputs().get(name));
        return new Distance(name, sources.get(0), new CellGaussians(layer), new DescriptiveStatistics());
    }
}
