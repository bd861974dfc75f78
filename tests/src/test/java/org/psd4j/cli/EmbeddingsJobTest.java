package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;

class EmbeddingsJobTest {
    @TempDir
    Path folder;

    @Test
    void anExportedFolderServesAsTheModelAndItsUnitsShowTheirTexts() throws IOException {
        Nd4j.getRandom().setSeed(1);
        Path data = folder.resolve("vectors.npy");
        Nd4j.writeAsNumpy(Nd4j.randn(DataType.FLOAT, 200, 12), data.toFile());
        Path labels = Files.writeString(folder.resolve("units.csv"), "label,text\n" + "a,@hello\n".repeat(200));
        Path model = folder.resolve("model.zip");
        Path exported = folder.resolve("sae");
        Psd.succeed("train", data, "--units", 16, "--active", 3, "--rounds", 1, "--epochs", 2, "--out", model);
        Psd.succeed("export", model, "--format", "saelens", "--out", exported);

        assertThat(explained(exported, data)).isCloseTo(explained(model, data), within(1e-5));

        Path page = folder.resolve("page");
        Psd inspected = Psd.succeed("inspect", exported, "--data", data, "--labels", labels, "--out", page, "--json");
        assertThat(inspected.number("inspectedUnits")).isEqualTo(32);
        assertThat(page.resolve("units.csv")).content().contains(",'@hello,a,");
        assertThat(Psd.call("inspect", model, "--data", data, "--labels", labels, "--out", folder)
                        .err())
                .contains("would replace an input");
        assertThat(Psd.call("inspect", model, "--data", data).err()).contains("--data needs --out");
        assertThat(Psd.call("inspect", page).err()).contains("no cfg.json");

        Path settings = exported.resolve("cfg.json");
        assertThat(Psd.call("score", exported, data, "--out", settings).err()).contains("would replace an input");
        Psd scored = Psd.succeed("score", settings, data);
        assertThat(scored.err()).contains("no sample is flagged");
        assertThat(firstError(scored)).isCloseTo(firstError(Psd.succeed("score", model, data)), within(1e-5));

        Path classes = Files.writeString(folder.resolve("classes.csv"), "label\n" + "a\nb\n".repeat(100));
        Path classifier = folder.resolve("classifier.zip");
        Psd.succeed("train", data, "--labels", classes, "--from", exported, "--out", classifier);
        assertThat(Psd.succeed("predict", classifier, data).out().lines()).hasSize(201);
    }

    private static double firstError(Psd scored) {
        return Double.parseDouble(scored.out().lines().toList().get(1).split(",", -1)[1]);
    }

    private double explained(Path model, Path data) throws IOException {
        return Psd.succeed("encode", model, data, "--inference=predictor", "--out", folder.resolve("z.npz"), "--json")
                .number("explainedVariance");
    }

    @Test
    void resultsAsParquetHoldWhatTheOtherFormatsDo() throws IOException {
        Path table = Psd.sensorTable(folder.resolve("table.csv"), 60);
        Path model = folder.resolve("model.zip");
        Psd.succeed("train", table, "--label-column=state", "--id-columns=window,site", "--epochs=2", "--out", model);
        for (String name : List.of("codes.npy", "codes.parquet")) {
            Psd.succeed("encode", model, table, "--out", folder.resolve(name));
        }
        Psd.succeed("predict", model, table, "--out", folder.resolve("classes.parquet"));
        Psd.succeed("score", model, table, "--out", folder.resolve("scores.parquet"));
        try (Samples array = new DataReader().open(folder.resolve("codes.npy"));
                Samples vectors = new DataReader().open(folder.resolve("codes.parquet"));
                Samples classes = new DataReader()
                        .labelColumn("class")
                        .idColumns(List.of("window", "site"))
                        .open(folder.resolve("classes.parquet"));
                Samples scores = new DataReader()
                        .idColumns(List.of("window", "site", "flag"))
                        .open(folder.resolve("scores.parquet"))) {
            assertThat(vectors.readAll()).isEqualTo(array.readAll());
            assertThat(vectors.id(59)).containsExactly("60", "w59", "north");
            assertThat(classes.classNames()).as("text needs no guard here").containsExactly("=busy", "idle");
            assertThat(scores.read(0).getDouble(0))
                    .isCloseTo(
                            Double.parseDouble(Psd.succeed("score", model, table)
                                    .out()
                                    .lines()
                                    .toList()
                                    .get(1)
                                    .split(",", -1)[2]),
                            within(1e-6));
        }
    }

    @Test
    void unitsOfPlantedTopicsAreNamedByTheirWordsAndPurerThanRandomOnes() throws IOException {
        List<String> topics = List.of("apple", "bridge", "cello", "daisy", "engine", "ferry");
        INDArray centres = Nd4j.eye(6)
                .getRows(IntStream.range(0, 600).map(row -> row % 6).toArray())
                .repeat(1, 16);
        Path data = folder.resolve("vectors.npy");
        Nd4j.writeAsNumpy(Nd4j.randn(1, new long[] {600, 96}).addi(centres), data.toFile());
        Path labels = Files.writeString(
                folder.resolve("texts.csv"),
                "label,text\n"
                        + topics.stream()
                                .map(topic -> topic.charAt(0) + ",about the " + topic + "\n")
                                .collect(Collectors.joining())
                                .repeat(100));
        Path model = folder.resolve("model.zip");
        Psd.succeed("train", data, "--units=12", "--active=1", "--non-negative", "--epochs=60", "--out", model);
        Psd inspected = Psd.succeed(
                "inspect", model, "--data", data, "--labels", labels, "--out", folder.resolve("page"), "--json");
        assertThat(inspected.number("purity")).isGreaterThan(0.9).isGreaterThan(inspected.number("randomPurity") + 0.2);
        assertThat(folder.resolve("page/units.html"))
                .content()
                .contains("\"words\":[\"cello\"]", "for random directions")
                .doesNotContain("\"about\"");
    }
}
