package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.onnx.Exported;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;

class OnnxJobTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--label-column state",
                "--label-column state --window 10 --hop 3",
                "--ignore-columns state --arch anomaly",
                "--ignore-columns state --arch anomaly --window 3"
            })
    void aTablesModelFillsGapsAndKnowsItsColumns(String flags, @TempDir Path folder) throws IOException, OrtException {
        Path table = Psd.sensorTable(folder.resolve("log.csv"), 300);
        Files.writeString(table, Files.readString(table).replace(",t0,", ",\"débit \"\"in\"\"\","));
        Path saved = folder.resolve("model.zip");
        Path file = folder.resolve("model.onnx");
        String[] settings = (flags + " --id-columns window,site --missing mean --units 16 --epochs 1").split(" ");
        Psd.succeed(Stream.concat(Stream.of("train", table, "--out", saved), Arrays.stream(settings))
                .toArray());
        Psd exporting = Psd.succeed("export", saved, "--format", "onnx", "--out", file, "--json");
        assertThat(exporting.number("bytes")).isEqualTo((double) Files.size(file));

        PsdModel model = PsdModel.load(saved);
        try (Samples samples = new DataReader().like(model).open(table);
                Exported exported = Exported.open(file)) {
            INDArray batch = samples.read(0, 20, 40, 80).dup('c');
            batch.reshape(-1).putScalar(batch.length() - 1, Double.NaN);
            exported.assertAgreesWith(model, batch);

            Map<String, String> metadata = exported.metadata();
            assertThat(JSON.readValue(metadata.get("columns"), String[].class))
                    .hasSize(16)
                    .startsWith("débit \"in\"", "t1");
            assertThat(JSON.readValue(metadata.getOrDefault("classNames", "[]"), String[].class))
                    .isEqualTo((flags.contains("anomaly") ? List.of() : List.of("=busy", "idle")).toArray());
            assertThat(JSON.readTree(metadata.get("provenance"))).isEqualTo(JSON.valueToTree(model.provenance()));
            assertThat(metadata).containsEntry("inference", "predictor");
            assertThat(metadata.get("window")).isEqualTo(batch.rank() == 3 ? Long.toString(batch.size(2)) : null);
        }
    }

    @Test
    void aRefusalLeavesTheOldFile(@TempDir Path folder) throws IOException {
        Path saved = folder.resolve("model.zip");
        PsdModel.builder(
                        Stacks.of(1, new int[] {1, 4, 4}, new LocalResponseNormalization()),
                        Preprocessing.none(1, 4, 4))
                .build()
                .save(saved);
        Path file = Files.writeString(folder.resolve("model.onnx"), "old");

        Psd refused = Psd.call("export", saved, "--format", "onnx", "--out", file);
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains("LocalResponseNormalization");
        assertThat(file).hasContent("old");
    }
}
