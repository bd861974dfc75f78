package org.psd4j.zoo.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.internal.Safetensors;

/** Folders as each version of SAELens and sparsify writes them, against their formulas in plain loops. */
class ForeignFoldersTest {
    private static final int INPUTS = 4;
    private static final int UNITS = 12;
    private static final int ACTIVE = 3;

    private final INDArray filters = Nd4j.randn(1L, new long[] {UNITS, INPUTS});
    private final INDArray bias = Nd4j.randn(2L, new long[] {UNITS});
    private final INDArray atoms = Nd4j.randn(3L, new long[] {UNITS, INPUTS});
    private final INDArray mean = Nd4j.randn(4L, new long[] {INPUTS});

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    true  | "architecture": "topk", "k": 3, "rescale_acts_by_decoder_norm": true
                    false | "architecture": "topk", "k": 3, "rescale_acts_by_decoder_norm": false
                    false | "architecture": "topk", "activation_fn": "topk", "activation_fn_kwargs": {"k": 3}
                    false | "architecture": "standard", "activation_fn_str": "topk", "activation_fn_kwargs": {"k": 3}
                    false | "activation_fn": "topk", "activation_fn_kwargs": {"k": 3}, "normalize_activations": false
                    """)
    void saeLensFoldersFollowTheirFormula(boolean rescales, String keys) throws IOException {
        writeSaeLens(keys, Map.of());
        assertFollowsFormula(rescales, false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    false | "activation": "topk", "expansion_factor": 3, "num_latents": 0, "transcode": false
                    false | "expansion_factor": 32, "num_latents": 12, "skip_connection": false, "multi_topk": true
                    true  | "expansion_factor": 3, "signed": true
                    """)
    void sparsifyFoldersFollowTheirFormula(boolean signed, String keys) throws IOException {
        writeSparsify(keys);
        assertThat(SaeLens.isFolder(folder)).isTrue();
        assertThat(SaeLens.files(folder)).allMatch(Files::exists);
        assertFollowsFormula(false, signed);
    }

    @ParameterizedTest
    @CsvSource({"activation, '\"groupmax\"'", "transcode, true", "skip_connection, true"})
    void sparsifysOtherModelsAreRefusedByName(String key, String value) throws IOException {
        writeSparsify("\"num_latents\": 12, \"%s\": %s".formatted(key, value));
        assertThatIOException().isThrownBy(() -> SaeLens.read(folder)).withMessageContaining(key + " " + value);
    }

    @Test
    void anOldScalingFactorIsAcceptedOnlyIfItDoesNothing() throws IOException {
        String keys = "\"architecture\": \"topk\", \"k\": 3";
        writeSaeLens(keys, Map.of("scaling_factor", Nd4j.ones(UNITS)));
        assertFollowsFormula(false, false);
        writeSaeLens(keys, Map.of("scaling_factor", Nd4j.ones(UNITS).putScalar(5, 2)));
        assertThatIOException().isThrownBy(() -> SaeLens.read(folder)).withMessageContaining("scaling_factor");
    }

    @Test
    void anAtomOfZerosIsNotDividedByItsLength() throws IOException {
        atoms.getRow(2).assign(0);
        writeSaeLens("\"architecture\": \"topk\", \"k\": 3, \"rescale_acts_by_decoder_norm\": true", Map.of());
        assertThat(SaeLens.read(folder).coder().dictionary().getColumn(2).toFloatVector())
                .containsOnly(0);
    }

    private void writeSaeLens(String keys, Map<String, INDArray> more) throws IOException {
        Map<String, INDArray> tensors = new HashMap<>(more);
        tensors.putAll(Map.of("W_enc", filters.transpose(), "b_enc", bias, "W_dec", atoms, "b_dec", mean));
        Safetensors.write(folder.resolve("sae_weights.safetensors"), tensors);
        Files.writeString(folder.resolve("cfg.json"), "{\"d_in\": 4, \"d_sae\": 12, " + keys + "}");
    }

    private void writeSparsify(String keys) throws IOException {
        Safetensors.write(
                folder.resolve("sae.safetensors"),
                Map.of("encoder.weight", filters, "encoder.bias", bias, "W_dec", atoms, "b_dec", mean));
        Files.writeString(folder.resolve("cfg.json"), "{\"d_in\": 4, \"k\": 3, " + keys + "}");
    }

    private void assertFollowsFormula(boolean rescales, boolean signed) throws IOException {
        PsdModel model = SaeLens.read(folder);
        INDArray samples = Nd4j.randn(5L, new long[] {20, INPUTS});
        INDArray codes = model.codes(samples, Inference.PREDICTOR);
        INDArray rebuilt = model.reconstruct(codes, samples);
        double[] lengths =
                rescales ? atoms.norm2(1).toDoubleVector() : Nd4j.ones(UNITS).toDoubleVector();
        for (int row = 0; row < samples.rows(); row++) {
            double[] responses = bias.toDoubleVector();
            for (int unit = 0; unit < UNITS; unit++) {
                for (int input = 0; input < INPUTS; input++) {
                    responses[unit] +=
                            (samples.getDouble(row, input) - mean.getDouble(input)) * filters.getDouble(unit, input);
                }
                responses[unit] =
                        signed ? responses[unit] * lengths[unit] : Math.max(0, responses[unit] * lengths[unit]);
            }
            double[] code = new double[UNITS];
            double[] sample = mean.toDoubleVector();
            IntStream.range(0, UNITS)
                    .boxed()
                    .sorted(Comparator.comparingDouble(unit -> -Math.abs(responses[unit])))
                    .limit(ACTIVE)
                    .forEach(unit -> {
                        code[unit] = responses[unit];
                        for (int input = 0; input < INPUTS; input++) {
                            sample[input] += code[unit] / lengths[unit] * atoms.getDouble(unit, input);
                        }
                    });
            assertThat(codes.getRow(row).toDoubleVector()).containsExactly(code, within(1e-4));
            assertThat(rebuilt.getRow(row).toDoubleVector()).containsExactly(sample, within(1e-4));
        }
    }
}
