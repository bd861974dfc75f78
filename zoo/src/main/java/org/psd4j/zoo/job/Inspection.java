package org.psd4j.zoo.job;

import static org.psd4j.zoo.internal.NetworkLayers.layersOf;
import static org.psd4j.zoo.internal.NetworkLayers.unwrapped;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.graph.vertex.GraphVertex;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.BasePsdLayer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Groups;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.RandomFilters;
import org.psd4j.zoo.data.Samples;

/** What is inside a model. */
public final class Inspection {
    /** The name of the page that {@link #writeUnits} writes. */
    public static final String UNITS_PAGE = "units.html";

    /** The name of the table that {@link #writeUnits} writes. */
    public static final String UNITS_CSV = "units.csv";

    private Inspection() {}

    /** Returns a line for each layer. */
    public static List<String> describeLayers(Model network) {
        List<Layer> layers = layersOf(network);
        return IntStream.range(0, layers.size())
                .mapToObj(index -> "layer " + index + ": " + describe(layers.get(index)))
                .toList();
    }

    /** Writes each parameter as {@code layer<i>.<key>.npy}, and pictures of the filters and atoms that are images. */
    public static List<Path> export(PsdModel model, Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        List<Layer> layers = layersOf(model.network());
        for (int index = 0; index < layers.size(); index++) {
            Layer layer = layers.get(index);
            for (Map.Entry<String, INDArray> parameter : layer.paramTable().entrySet()) {
                String name = "layer" + index + "." + parameter.getKey();
                INDArray values = parameter.getValue();
                files.add(folder.resolve(name + ".npy"));
                AtomicFile.write(
                        folder.resolve(name + ".npy"),
                        file -> Files.write(
                                file,
                                ArrayUtils.addAll(
                                        Npy.header("<f4", values.shape()),
                                        Npy.bytes(values.dup('c').data().asFloat()))));
                if (values.rank() > 1 && unwrapped(layer).conf().getLayer() instanceof BasePsdLayer psd) {
                    files.add(folder.resolve(name + ".png"));
                    Pictures.save(
                            picture(tiles(values, model.preprocessing().shape()), psd.getGroups()),
                            folder.resolve(name + ".png"));
                }
            }
        }
        return files;
    }

    /**
     * Writes a self-contained page and a CSV on the units of the last PSD layer: how often the predictor makes each
     * non-zero, and the samples that give it its greatest and its most negative values. The data is streamed.
     *
     * @return [units]: the share of the samples, or of their positions, at which each unit is not zero
     * @throws IllegalArgumentException if the samples do not suit the model
     * @throws IllegalStateException if the model has no PSD layer
     * @throws IOException if a file cannot be written
     */
    public static double[] writeUnits(PsdModel model, Samples samples, Path folder) throws IOException {
        return writeUnits(model, samples, folder, new Report());
    }

    /**
     * Does the same and, if the samples have labels, adds to a report how pure the units are: {@code purity} is the
     * share of a unit's eight strongest samples that have their commonest label, and {@code randomPurity} is that for
     * random filters.
     *
     * @return each unit's frequency
     * @throws IOException if a file cannot be written
     */
    public static double[] writeUnits(PsdModel model, Samples samples, Path folder, Report summary) throws IOException {
        Samples data = samples.as(model.preprocessing().inputType());
        UnitActivity activity = new UnitActivity(model, data);
        Model network = model.network();
        Layer last = layersOf(network).stream()
                .filter(layer -> unwrapped(layer).conf().getLayer() instanceof BasePsdLayer)
                .reduce((lower, upper) -> upper)
                .orElseThrow();
        ReceptiveField field = pathTo(last, network)
                .flatMap(path -> ReceptiveField.of(
                        data.shape(),
                        path.stream()
                                .map(layer -> unwrapped(layer).conf().getLayer())
                                .toList()))
                .orElse(null);
        Report facts = new Report();
        (model.raisesAlarms() ? OptionalDouble.empty() : UnitMeanings.purity(activity, data)).ifPresent(purity -> {
            double random = UnitMeanings.purity(new UnitActivity(RandomFilters.of(model, 1), data), data)
                    .orElse(0);
            facts.value("purity", purity)
                    .value("randomPurity", random)
                    .text(
                            "Of a unit's eight strongest samples, %.0f%% share a label,"
                                    + " against %.0f%% for random directions.",
                            100 * purity, 100 * random);
        });
        summary.append(facts);
        UnitReport report = new UnitReport(model, activity, data, field);
        ResultCsv.writeText(folder.resolve(UNITS_CSV), report::writeCsv);
        Page.write(folder.resolve(UNITS_PAGE), "units.html", out -> report.writePageData(out, describe(last), facts));
        return IntStream.range(0, activity.units())
                .mapToDouble(activity::frequency)
                .toArray();
    }

    /** Returns the layers from the input to this one, unless paths join on the way. */
    private static Optional<List<Layer>> pathTo(Layer last, Model network) {
        if (!(network instanceof ComputationGraph graph)) {
            List<Layer> layers = layersOf(network);
            return Optional.of(layers.subList(0, layers.indexOf(last) + 1));
        }
        List<Layer> path = new ArrayList<>();
        GraphVertex vertex = graph.getVertex(last.conf().getLayer().getLayerName());
        while (vertex.hasLayer() && vertex.getNumInputArrays() == 1) {
            path.add(0, vertex.getLayer());
            vertex = graph.getVertices()[vertex.getInputVertices()[0].getVertexIndex()];
        }
        return vertex.isInputVertex() ? Optional.of(path) : Optional.empty();
    }

    /** A dense layer's units take the input's shape if that is an image, and are otherwise folded into a square. */
    private static INDArray tiles(INDArray bank, int[] input) {
        if (bank.rank() == 4) {
            return bank;
        }
        INDArray units = bank.transpose().dup('c');
        if (input.length == 3 && input[0] * input[1] * input[2] == units.columns()) {
            return units.reshape(units.rows(), input[0], input[1], input[2]);
        }
        int side = (int) Math.ceil(Math.sqrt(units.columns()));
        INDArray padded = Nd4j.zeros(units.dataType(), units.rows(), (long) side * side);
        padded.get(NDArrayIndex.all(), NDArrayIndex.interval(0, units.columns()))
                .assign(units);
        return padded.reshape(units.rows(), 1, side, side);
    }

    /** A PSD layer's own description, with the λ that pretraining has come to. */
    private static String describe(Layer layer) {
        if (!(unwrapped(layer).conf().getLayer() instanceof BasePsdLayer psd)) {
            var conf = layer.conf().getLayer();
            return conf instanceof SpectrogramLayer
                    ? conf.toString()
                    : conf.getClass().getSimpleName();
        }
        String adapted = String.format(
                Locale.ROOT, "lambda %.4g", layer.getParam("lambda").getDouble(0));
        return layer.getParam("scale").getDouble(0) > 0
                ? psd.toString().replace("lambda adapts", adapted)
                : psd.toString();
    }

    /** A map's units are drawn in their places, and a row holds whole blocks. */
    private static BufferedImage picture(INDArray tiles, @Nullable Groups groups) {
        if (groups == null) {
            return Pictures.tiles(tiles);
        }
        int blocksInARow = (int) Math.ceil(Math.sqrt((double) tiles.size(0)) / groups.size());
        return Pictures.tiles(tiles, groups.width() > 0 ? groups.width() : blocksInARow * groups.size());
    }
}
