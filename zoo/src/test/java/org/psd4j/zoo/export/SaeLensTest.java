package org.psd4j.zoo.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.PsdLayer;
import org.psd4j.model.Inference;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;
import org.psd4j.zoo.job.Training;

class SaeLensTest {
    private static final String CONFIGURATION = """
            {"architecture": "topk", "d_in": 2, "d_sae": 3, "k": 1, "apply_b_dec_to_input": true,
             "normalize_activations": "none"}""";
    private static final String HEADER = """
            {"__metadata__": {"format": "pt"},
             "W_enc": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]},
             "b_enc": {"dtype": "F16", "shape": [3], "data_offsets": [24, 30]},
             "b_dec": {"dtype": "BF16", "shape": [2], "data_offsets": [30, 34]},
             "W_dec": {"dtype": "F64", "shape": [3, 2], "data_offsets": [34, 82]}}""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "true, CENTER, false",
        "true, COLUMN, false",
        "false, GLOBAL, true",
        "false, COLUMN, false",
        "false, NONE, true"
    })
    void anExportedFolderCodesAndRebuildsAsItsModelDoes(
            boolean nonNegative, Normalization normalization, boolean whiten) throws IOException {
        INDArray data = data();
        PsdModel model = model(topK().nonNegative(nonNegative).whiten(whiten), normalization);

        assertThat(SaeLens.write(model, folder)).isEqualTo(nonNegative ? 10 : 20);
        assertThat(folder.resolve("cfg.json")).content().contains("\"rescale_acts_by_decoder_norm\" : false");

        PsdModel read = SaeLens.read(folder);
        INDArray codes = model.codes(data, Inference.PREDICTOR);
        INDArray latents = read.codes(data, Inference.PREDICTOR);
        INDArray expected = nonNegative ? codes : Nd4j.hstack(Transforms.relu(codes), Transforms.relu(codes.neg()));
        assertThat(latents.distance2(expected))
                .isLessThan(1e-5 * codes.norm2Number().doubleValue());
        INDArray rebuilt = model.reconstruct(codes, data);
        assertThat(read.reconstruct(latents, data).distance2(rebuilt))
                .isLessThan(1e-5 * rebuilt.norm2Number().doubleValue());
    }

    @Test
    void aModelThatTheFormatCannotHoldIsRefusedBeforeAnythingIsWritten() {
        assertThatThrownBy(() -> SaeLens.write(model(topK().rounds(2), Normalization.NONE), folder))
                .hasMessageContaining("`rounds(1)`");
        assertThatThrownBy(() -> SaeLens.write(model(new PsdLayer.Builder().nOut(4), Normalization.NONE), folder))
                .hasMessageContaining("top-k");
        assertThatThrownBy(() -> SaeLens.write(model(topK(), Normalization.SAMPLE), folder))
                .hasMessageContaining("one normalisation for all samples");
        PsdModel detector = new Training()
                .architecture(Architecture.ANOMALY)
                .run(Samples.of(data()))
                .model();
        assertThatThrownBy(() -> SaeLens.write(detector, folder)).hasMessageContaining("one dense layer on the input");
        assertThat(folder).isEmptyDirectory();
    }

    /** For y = (4, 3) the responses are (3, 2, 0.5) with b_dec subtracted and (4, 4.5, 0.5) without. */
    @ParameterizedTest
    @CsvSource({"true, 3, 0, 2.5, 2.5", "false, 0, 4.5, 1, 47.5"})
    void aForeignFolderKeepsItsTypesAndTheLengthsOfItsAtoms(
            boolean centres, float first, float second, float x, float y) throws IOException {
        write(CONFIGURATION.replace("true", Boolean.toString(centres)), weights(HEADER));
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        SaeLens.read(folder).save(saved);
        PsdModel model = PsdModel.load(new ByteArrayInputStream(saved.toByteArray()));

        INDArray sample = Nd4j.create(new float[][] {{4, 3}});
        INDArray codes = model.codes(sample, Inference.PREDICTOR);
        assertThat(codes.toFloatVector()).containsExactly(first, second, 0);
        assertThat(model.reconstruct(codes, sample).toFloatVector()).containsExactly(x, y);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    topk | jumprelu | architecture "jumprelu"
                    none | layer_norm | normalize_activations "layer_norm"
                    "k": 1 | "k": 4 | k 4, but psd4j needs it to be a whole number from 1 to 3
                    "k": 1 | "k": 1.5 | k 1.5
                    "k": 1 | "k": 1, "rescale_acts_by_decoder_norm": 1 | rescale_acts_by_decoder_norm 1
                    "topk" | "standard" | architecture "standard"
                    "topk" | "standard", "activation_fn_str": "relu" | activation_fn_str "relu"
                    "topk" | "gated", "activation_fn_str": "topk" | architecture "gated"
                    "k": 1, | '' | has no k
                    true | "yes" | apply_b_dec_to_input "yes"
                    "d_in": 2 | "d_in": 2000000000 | W_enc of [2, 3], but the configuration needs [2000000000, 3]
                    "none"} | "no | cfg.json is not JSON
                    F32 | I32 | W_enc of type "I32"
                    F32 | F16 | W_enc has 24 bytes for 6 values
                    b_enc | bias | no tensor b_enc
                    [24, 30] | [22, 28] | b_enc does not start where
                    "pt"} | "pt" | header is not JSON
                    "pt"} | "pt"}, "threshold": {"data_offsets": [82, 82]} | the tensor threshold
                    """)
    void anInconsistentFolderIsRefusedByItsCause(String sound, String faulty, String cause) throws IOException {
        write(CONFIGURATION.replace(sound, faulty), weights(HEADER.replace(sound, faulty)));
        assertThatThrownBy(() -> SaeLens.read(folder))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void numbersAreReadAsPythonWritesThem() throws IOException {
        write(CONFIGURATION.replace("\"k\": 1", "\"k\": 2.0, \"best_loss\": NaN, \"cap\": Infinity"), weights(HEADER));
        assertThat(SaeLens.read(folder).coder().active()).hasValue(2);
    }

    @Test
    void weightsCutAnywhereOrHoldingNanAreRefused() throws IOException {
        byte[] whole = weights(HEADER);
        for (int length = 0; length < whole.length; length++) {
            write(CONFIGURATION, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> SaeLens.read(folder))
                    .hasMessageContaining(length < Long.BYTES ? "not a safetensors file" : "truncated");
        }
        Arrays.fill(whole, whole.length - Double.BYTES, whole.length, (byte) -1);
        write(CONFIGURATION, whole);
        assertThatThrownBy(() -> SaeLens.read(folder)).hasMessageContaining("NaN in W_dec");
    }

    private void write(String configuration, byte[] weights) throws IOException {
        Files.writeString(folder.resolve("cfg.json"), configuration);
        Files.write(folder.resolve("sae_weights.safetensors"), weights);
    }

    private static byte[] weights(String header) {
        ByteBuffer file = ByteBuffer.allocate(Long.BYTES + header.length() + 82).order(ByteOrder.LITTLE_ENDIAN);
        file.putLong(header.length()).put(header.getBytes(StandardCharsets.UTF_8));
        IntStream.of(1, 0, 0, 0, 1, 0).forEach(file::putFloat);
        IntStream.of(0, 0x3E00, 0x3800).forEach(bits -> file.putShort((short) bits)); // 0, 1.5, 0.5
        IntStream.of(0x3F80, 0x4020).forEach(bits -> file.putShort((short) bits)); // 1, 2.5
        DoubleStream.of(0.5, 0, 0, 10, 1, 1).forEach(file::putDouble);
        return file.array();
    }

    private static PsdLayer.Builder topK() {
        return new PsdLayer.Builder().nOut(10).encoder(Encoder.TOP_K).active(3);
    }

    private static INDArray data() {
        Nd4j.getRandom().setSeed(1);
        return Nd4j.randn(DataType.FLOAT, 40, 4)
                .muliRowVector(Nd4j.createFromArray(1f, 5f, 0.2f, 30f))
                .addi(7);
    }

    /** Gains of both signs and many sizes show whether they are folded in before the selection. */
    private static PsdModel model(PsdLayer.Builder layer, Normalization normalization) {
        MultiLayerNetwork network = Stacks.of(1, new int[] {4}, layer.build());
        for (String key : List.of("W", "b", "gain", "inputMean")) {
            INDArray values = network.getLayer(0).getParam(key);
            if (values != null) {
                values.assign(Nd4j.randn(DataType.FLOAT, values.shape()));
            }
        }
        return PsdModel.builder(
                        network,
                        Preprocessing.fit(normalization, Samples.of(data()).iterator(40)))
                .build();
    }
}
