package org.psd4j.zoo.export;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.shade.jackson.databind.node.JsonNodeFactory;
import org.nd4j.shade.jackson.databind.node.ObjectNode;
import org.psd4j.PsdLayer;
import org.psd4j.PsdWeights;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.internal.Safetensors;
import org.psd4j.zoo.internal.NetworkLayers;
import org.psd4j.zoo.internal.Stacks;

/**
 * SAELens's folder for a top-k sparse autoencoder, which computes z = topk(relu((y − b_dec)·W_enc + b_enc)) and
 * ŷ = z·W_dec + b_dec. The folders of EleutherAI's sparsify stand for the same formulas, and can be read too.
 */
public final class SaeLens {
    private static final String CONFIGURATION = "cfg.json";
    private static final String WEIGHTS = "sae_weights.safetensors";
    private static final String SPARSIFY_WEIGHTS = "sae.safetensors";

    private SaeLens() {}

    /**
     * Writes a dense one-round top-k model, with its normalisation and gain folded into the weights. A signed model of
     * U units gets 2U latents: latent u is the positive part of unit u, and latent U + u its negative part.
     *
     * @return the number of latents
     * @throws IllegalArgumentException if the folder could not compute what the model does
     * @throws IOException if a file cannot be written
     */
    public static int write(PsdModel model, Path folder) throws IOException {
        PsdWeights weights = exportableWeights(model);
        // The normalisation is affine, so undoing it gives the mean at 0, and the mean plus the deviation at 1.
        INDArray zeros = Nd4j.zeros(DataType.DOUBLE, 1, weights.filters().columns());
        INDArray mean = model.preprocessing().invert(zeros, zeros).reshape(-1);
        INDArray deviation =
                model.preprocessing().invert(zeros.add(1), zeros).reshape(-1).sub(mean);
        INDArray gain = floats(weights.gain()).reshape(-1);
        INDArray encoder =
                floats(weights.filters()).transpose().mulRowVector(gain).diviColumnVector(floats(deviation));
        INDArray bias = floats(weights.bias()).reshape(-1).mul(gain);
        INDArray decoder = floats(weights.atoms()).mulRowVector(floats(deviation));
        if (weights.settings().isWhiten()) {
            // The layer adds its samples' mean to every reconstruction, which only b_dec can hold.
            INDArray shift = deviation.mul(weights.inputMean().reshape(-1).castTo(DataType.DOUBLE));
            mean.addi(shift);
            bias.addi(floats(shift).reshape(1, -1).mmul(encoder).reshape(-1));
        }
        if (!weights.settings().isNonNegative()) {
            // Of a response and its negative only one is positive, so the k largest are the k largest magnitudes.
            encoder = Nd4j.concat(1, encoder, encoder.neg());
            bias = Nd4j.concat(0, bias, bias.neg());
            decoder = Nd4j.concat(0, decoder, decoder.neg());
        }
        ObjectNode configuration = JsonNodeFactory.instance
                .objectNode()
                .put("architecture", "topk")
                .put("d_in", mean.length())
                .put("d_sae", bias.length())
                .put("k", weights.active().orElseThrow())
                .put("dtype", "float32")
                .put("device", "cpu")
                .put("apply_b_dec_to_input", true)
                // SAELens's trainer would otherwise assume true, and choose other units.
                .put("rescale_acts_by_decoder_norm", false)
                .put("normalize_activations", "none");
        AtomicFile.requireWritable(folder.resolve(CONFIGURATION));
        Safetensors.write(
                folder.resolve(WEIGHTS), Map.of("W_enc", encoder, "b_enc", bias, "W_dec", decoder, "b_dec", mean));
        AtomicFile.write(
                folder.resolve(CONFIGURATION), file -> Files.writeString(file, configuration.toPrettyString() + "\n"));
        return (int) bias.length();
    }

    /**
     * Reads a folder from here, from SAELens before or since version 6, or from sparsify. Its atoms keep their lengths
     * unless it asks for them to be rescaled, because rescaling one changes which units are the largest.
     *
     * @return a model whose {@code Inference.PREDICTOR} codes and reconstructions are the autoencoder's
     * @throws IOException if a file is missing or damaged, the two disagree, or they are not a plain top-k autoencoder
     */
    public static PsdModel read(Path folder) throws IOException {
        for (Path file : files(folder)) {
            if (!Files.isRegularFile(file)) {
                throw new IOException(folder + " is not a model file, nor a SAELens or sparsify folder: it has no "
                        + file.getFileName() + ".");
            }
        }
        boolean sparsify = isSparsify(folder);
        Path settings = folder.resolve(CONFIGURATION);
        SaeConfiguration configuration =
                sparsify ? SaeConfiguration.ofSparsify(settings) : SaeConfiguration.ofSaeLens(settings);
        int inputs = configuration.inputs();
        int units = configuration.units();
        Safetensors tensors = new Safetensors(weightsFile(folder));
        INDArray filters = sparsify
                ? tensors.read("encoder.weight", units, inputs)
                : tensors.read("W_enc", inputs, units).transpose();
        INDArray bias = tensors.read(sparsify ? "encoder.bias" : "b_enc", units);
        INDArray atoms = tensors.read("W_dec", units, inputs);
        INDArray mean = tensors.read("b_dec", inputs).reshape(1, inputs);
        for (String name : tensors.unread()) {
            // Early versions of SAELens saved a factor of 1 for each unit.
            if (!name.equals("scaling_factor")
                    || !tensors.read(name, units).eq(1).all()) {
                throw new IOException("%s has the tensor %s, which is no part of a plain top-k autoencoder."
                        .formatted(weightsFile(folder), name));
            }
        }
        if (!configuration.centresInput()) {
            // The model always subtracts b_dec, so the bias puts its response back.
            bias.addi(mean.mmul(filters.transpose()).reshape(units));
        }
        INDArray gain = configuration.rescales() ? atoms.norm2(1) : Nd4j.ones(DataType.FLOAT, units);
        MultiLayerNetwork network = Stacks.of(
                0,
                new int[] {inputs},
                new PsdLayer.Builder()
                        .nOut(units)
                        .encoder(Encoder.TOP_K)
                        .active(configuration.active())
                        .nonNegative(!configuration.signed())
                        .alpha(Double.POSITIVE_INFINITY)
                        .build());
        PsdWeights weights = PsdWeights.of(network.getLayer(0)).orElseThrow();
        weights.filters().assign(filters);
        weights.bias().assign(bias);
        weights.gain().assign(gain);
        weights.atoms().assign(atoms.diviColumnVector(Transforms.max(gain, Float.MIN_NORMAL)));
        weights.markPretrained(1);
        return PsdModel.builder(
                        network,
                        Preprocessing.fit(Normalization.CENTER, Samples.of(mean).iterator(1)))
                .provenance("format", sparsify ? "sparsify" : "saelens")
                .build();
    }

    /** {@return whether this folder has SAELens's or sparsify's file of weights} */
    public static boolean isFolder(Path folder) {
        return Files.isRegularFile(weightsFile(folder));
    }

    /** {@return the two files that stand for the model in such a folder} */
    public static List<Path> files(Path folder) {
        return List.of(folder.resolve(CONFIGURATION), weightsFile(folder));
    }

    private static Path weightsFile(Path folder) {
        return folder.resolve(isSparsify(folder) ? SPARSIFY_WEIGHTS : WEIGHTS);
    }

    private static boolean isSparsify(Path folder) {
        return Files.isRegularFile(folder.resolve(SPARSIFY_WEIGHTS)) && !Files.exists(folder.resolve(WEIGHTS));
    }

    private static PsdWeights exportableWeights(PsdModel model) {
        List<Layer> layers = NetworkLayers.layersOf(model.network());
        require(
                model.canReconstruct() && PsdWeights.of(layers.get(0)).isPresent(),
                "one dense layer on the input. Train with the dense architecture");
        PsdWeights weights = PsdWeights.of(layers.get(0)).orElseThrow();
        int rounds = weights.settings().rounds();
        require(weights.active().isPresent(), "a top-k encoder. Train with `active(K)` and `rounds(1)`");
        require(rounds == 1, "one round, but this model has " + rounds + ". Train with `rounds(1)`");
        require(
                model.preprocessing().normalization() != Normalization.SAMPLE,
                "one normalisation for all samples, but this model gives each its own. Train with another");
        require(
                model.preprocessing().inputType() == DataType.FLOAT,
                "inputs that floats can hold, but this model has a feature that needs doubles. Centre it first");
        return weights;
    }

    private static void require(boolean holds, String need) {
        if (!holds) {
            throw new IllegalArgumentException("SAELens's format needs " + need + ".");
        }
    }

    private static INDArray floats(INDArray values) {
        return values.castTo(DataType.FLOAT);
    }
}
