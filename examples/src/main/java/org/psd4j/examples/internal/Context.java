package org.psd4j.examples.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.psd4j.PretrainListener;
import org.psd4j.PretrainReport;
import org.psd4j.PretrainResult;
import org.psd4j.PsdCoder;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Input;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.Samples;

/**
 * What a run was asked for.
 *
 * @param out the folder for pictures and models
 * @param quick whether to run a smaller version
 */
public record Context(Path out, long seed, boolean quick, Consumer<String> progress) {

    /** The full size of something, or its size in a quick run. */
    public <T> T size(T full, T small) {
        return quick ? small : full;
    }

    public void say(String format, Object... arguments) {
        progress.accept(String.format(Locale.ROOT, format, arguments));
    }

    /** Returns a new network of these layers, for samples of [width] or [channels, height, width]. */
    public MultiLayerNetwork network(int[] shape, Layer... layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(seed)
                .list(layers)
                .setInputType(Networks.inputType(shape))
                .build());
        network.init();
        return network;
    }

    /** A pretrainer that reports each epoch and warning. A quick run has one epoch, on a small sample. */
    public PsdPretrainer.Builder pretrainer(int epochs) {
        PsdPretrainer.Builder builder = PsdPretrainer.builder()
                .epochs(size(epochs, 1))
                .listener(new PretrainListener() {
                    @Override
                    public boolean watchesNetwork() {
                        return false;
                    }

                    @Override
                    public void onEpoch(PretrainReport report) {
                        progress.accept("  " + report);
                    }

                    @Override
                    public void onWarning(String message) {
                        progress.accept("warning: " + message);
                    }
                });
        return quick ? builder.sampleSize(2560) : builder;
    }

    /** Pretrains on shuffled batches of 128. */
    public PretrainResult pretrain(Model network, Samples data, int epochs) {
        return pretrainer(epochs).build().pretrain(network, batches(data));
    }

    public DataSetIterator batches(Samples data) {
        return data.shuffled(data.input() instanceof Input.Rows ? 128 : 32, seed, List.of());
    }

    /** Draws a layer's dictionary, whose atoms are square grey patches, and returns the file. */
    public Path drawAtoms(PsdCoder coder, String name) throws IOException {
        INDArray atoms = coder.dictionary().transpose();
        int side = (int) Math.round(Math.sqrt(atoms.columns()));
        Pictures.save(Pictures.tiles(atoms.reshape('c', atoms.rows(), 1, side, side)), out.resolve(name));
        return out.resolve(name);
    }
}
