package org.psd4j.zoo.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.shade.guava.primitives.Bytes;
import org.psd4j.internal.coding.DensityControl;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.Pictures;

/** What is inside a model. */
public final class Inspection {
    private Inspection() {}

    /** Returns a line for each layer. */
    public static List<String> describeLayers(Model network) {
        List<Layer> layers = Network.of(network).layers();
        return IntStream.range(0, layers.size())
                .mapToObj(index -> "layer " + index + ": " + describe(layers.get(index)))
                .toList();
    }

    /** Writes each parameter as {@code layer<i>.<key>.npy}, and pictures of the filters and atoms that are images. */
    public static List<Path> export(PsdModel model, Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        List<Layer> layers = Network.of(model.network()).layers();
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
                                Bytes.concat(
                                        Npy.header("<f4", values.shape()),
                                        Npy.bytes(values.dup('c').data().asFloat()))));
                if (values.rank() > 1 && PsdRuntime.unwrap(layer).isPresent()) {
                    files.add(folder.resolve(name + ".png"));
                    Pictures.save(
                            Pictures.tiles(tiles(values, model.preprocessing().shape())),
                            folder.resolve(name + ".png"));
                }
            }
        }
        return files;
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

    private static String describe(Layer layer) {
        return PsdRuntime.unwrap(layer)
                .map(Inspection::describe)
                .orElseGet(() -> layer.conf().getLayer().getClass().getSimpleName());
    }

    private static String describe(PsdRuntime layer) {
        LayerSpec spec = layer.spec();
        String size = spec.conv() == null
                ? spec.inputs() + " inputs"
                : spec.conv().kernel() + " over " + spec.nIn() + " channels";
        DensityControl control = spec.densityControl();
        boolean known = control == null || layer.parameters().read().calibrated();
        return String.format(
                Locale.ROOT,
                "%s, %d %s units on %s, rectifier %s, %s%s",
                spec.label(),
                spec.units(),
                spec.encoder().name().toLowerCase(Locale.ROOT),
                size,
                spec.rectifier().name().toLowerCase(Locale.ROOT),
                known ? String.format(Locale.ROOT, "lambda %.4g", layer.lambda()) : "lambda adapts",
                control == null ? "" : String.format(Locale.ROOT, " for density %.3g", control.target()));
    }
}
