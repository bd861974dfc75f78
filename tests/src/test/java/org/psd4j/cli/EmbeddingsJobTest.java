package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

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
}
