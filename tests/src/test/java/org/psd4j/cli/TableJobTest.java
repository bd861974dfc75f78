package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;

class TableJobTest {
    @TempDir
    Path folder;

    @Test
    void sensorWindowsAreClassifiedAndBothKindsOfFaultAreFlagged() throws IOException {
        Path table = Psd.sensorTable(folder.resolve("windows.csv"), 400);
        Path model = folder.resolve("model.zip");
        Psd trained = Psd.succeed(
                "train",
                table,
                "--label-column",
                "state",
                "--id-columns",
                "window",
                "--ignore-columns",
                "site",
                "--units",
                24,
                "--epochs",
                100,
                "--out",
                model,
                "--json");
        assertThat(trained.number("accuracy")).isGreaterThan(95);
        assertThat(trained.number("randomFilterAccuracy"))
                .as("rectified random filters see a wave's frequency too")
                .isGreaterThan(95);
        assertThat(trained.number("rawAccuracy"))
                .as("a wave of random phase has no linear signature")
                .isLessThan(70);
        assertThat(Psd.succeed("predict", model, table).out())
                .startsWith("window,class,probability\nw0,idle,")
                .contains("\nw399,'=busy,");
        assertThat(Psd.succeed("score", model, table, "--json").number("flagged"))
                .isZero();

        List<String> lines = new ArrayList<>(Files.readAllLines(table).subList(0, 2));
        lines.addAll(List.of("dead,north," + ",500".repeat(16), "spike,north," + ",500".repeat(15) + ",900"));
        List<String> scores = Psd.succeed("score", model, Files.write(folder.resolve("new.csv"), lines))
                .out()
                .lines()
                .toList();
        assertThat(scores.get(0)).isEqualTo("window,error,l1,flag");
        assertThat(scores.get(1)).startsWith("w0,").endsWith(",");
        assertThat(scores.get(2)).startsWith("dead,").contains("low-");
        assertThat(scores.get(3)).startsWith("spike,").contains("high-error");
    }

    @Test
    void duplicatedRowsWithRandomLabelsCrossValidateAtChance() throws IOException {
        Random random = new Random(1);
        List<String> lines = new ArrayList<>();
        for (int row = 0; row < 60; row++) {
            String values = random.doubles(80).mapToObj(Double::toString).collect(Collectors.joining(","));
            lines.addAll(Collections.nCopies(5, row % 2 + "," + values));
        }
        Path table = Files.write(folder.resolve("noise.csv"), lines);
        Psd trained = Psd.succeed(
                "train",
                table,
                "--no-header",
                "--label-column=1",
                "--units=64",
                "--epochs=5",
                "--out",
                folder.resolve("model.zip"),
                "--json");
        // Three standard errors above chance, for 60 independent rows.
        assertThat(trained.number("accuracy")).isLessThan(70);
        assertThat(trained.number("randomFilterAccuracy")).isLessThan(70).isNotEqualTo(trained.number("accuracy"));
        assertThat(trained.number("rawAccuracy")).isLessThan(70);
    }

    @Test
    void embeddingsBecomeASparseMatrixAndComeBackInTheirOwnUnits() throws IOException {
        Nd4j.getRandom().setSeed(1);
        INDArray causes = Nd4j.rand(DataType.FLOAT, 3000, 40)
                .lt(0.07)
                .castTo(DataType.FLOAT)
                .muli(Nd4j.randn(DataType.FLOAT, 3000, 40));
        INDArray embeddings = causes.mmul(Nd4j.randn(DataType.FLOAT, 40, 32))
                .dup('c')
                .muli(0.01)
                .addi(3);
        Path data = folder.resolve("embeddings.npy");
        Nd4j.writeAsNumpy(embeddings, data.toFile());
        Path model = folder.resolve("model.zip");
        assertThat(64
                        * Psd.succeed(
                                        "train",
                                        data,
                                        "--units",
                                        64,
                                        "--active",
                                        4,
                                        "--epochs",
                                        30,
                                        "--out",
                                        model,
                                        "--json")
                                .number("density"))
                .isCloseTo(4, within(0.5));

        Psd encoded = Psd.succeed(
                "encode",
                model,
                data,
                "--inference=predictor",
                "--top-k",
                3,
                "--out",
                folder.resolve("codes.npz"),
                "--reconstructions",
                folder.resolve("rebuilt.npy"),
                "--json");
        INDArray rebuilt = Nd4j.createFromNpyFile(folder.resolve("rebuilt.npy").toFile());
        assertThat(rebuilt.shape()).isEqualTo(embeddings.shape());
        double explained = 1
                - rebuilt.squaredDistance(embeddings)
                        / Math.pow(
                                embeddings
                                        .subRowVector(embeddings.mean(0))
                                        .norm2Number()
                                        .doubleValue(),
                                2);
        assertThat(encoded.number("explainedVariance"))
                .isCloseTo(explained, within(1e-3))
                .isGreaterThan(0.6);
        assertThat(encoded.number("density")).isEqualTo(3.0 / 64);

        try (FileSystem npz = FileSystems.newFileSystem(folder.resolve("codes.npz"))) {
            INDArray first = PsdModel.load(model).codes(embeddings.getRows(0), Inference.PREDICTOR);
            int[] columns = Nd4j.createNpyFromByteArray(Files.readAllBytes(npz.getPath("indices.npy")))
                    .toIntVector();
            float[] values = Nd4j.createNpyFromByteArray(Files.readAllBytes(npz.getPath("data.npy")))
                    .toFloatVector();
            assertThat(Nd4j.createNpyFromByteArray(Files.readAllBytes(npz.getPath("indptr.npy")))
                            .toLongVector())
                    .startsWith(0, 3, 6)
                    .endsWith(9_000);
            assertThat(IntStream.range(0, 3).mapToObj(i -> values[i]))
                    .containsExactlyElementsOf(IntStream.range(0, 3)
                            .mapToObj(i -> first.getFloat(columns[i]))
                            .toList());
            assertThat(IntStream.range(0, 3)
                            .mapToDouble(i -> Math.abs(values[i]))
                            .min()
                            .orElseThrow())
                    .isEqualTo(Nd4j.sort(Transforms.abs(first.ravel()), false).getDouble(2));
        }
    }
}
