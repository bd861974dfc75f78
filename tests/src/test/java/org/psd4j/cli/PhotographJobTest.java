package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Inference;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.ImagePipeline;

class PhotographJobTest {
    @TempDir
    Path folder;

    /** Speckled blue or yellow: opposite hues of the same brightness and texture. */
    private Path photographs(String name, int perClass, boolean labelled) throws IOException {
        Random random = new Random(name.length());
        for (int i = 0; i < 2 * perClass; i++) {
            BufferedImage image = new BufferedImage(30 + i % 5, 28 + i % 3, BufferedImage.TYPE_INT_RGB);
            int tint = i % 2 == 0 ? 8 : -8;
            for (int pixel = 0; pixel < image.getWidth() * image.getHeight(); pixel++) {
                int grey = 90 + random.nextInt(70);
                image.setRGB(
                        pixel % image.getWidth(),
                        pixel / image.getWidth(),
                        new Color(grey - tint, grey - tint, grey + 8 * tint).getRGB());
            }
            Pictures.save(
                    image,
                    folder.resolve(name + (!labelled ? "" : i % 2 == 0 ? "/blue sky" : "/yellow") + "/" + i + ".png"));
        }
        return folder.resolve(name);
    }

    @Test
    void twentyLabelsAClassTellHuesApartFromTheShellAndFromJava() throws IOException {
        Path model = folder.resolve("model.zip");
        Path labelled = photographs("labelled", 20, true);
        Psd trained = Psd.succeed(
                "train",
                labelled,
                "--unlabelled",
                photographs("more", 5, false),
                "--units",
                64,
                "--out",
                model,
                "--json");
        assertThat(trained.err()).contains("50 samples of [3, 29, ", "architecture small-colour");
        assertThat(trained.number("accuracy")).isGreaterThan(95);
        assertThat(trained.number("rawAccuracy")).isGreaterThan(95);

        Path fresh = photographs("fresh", 6, true);
        assertThat(Psd.succeed("evaluate", model, fresh, "--json").number("meanClassAccuracy"))
                .isEqualTo(100);
        PsdModel service = PsdModel.load(model);
        INDArray image = ImagePipeline.of(service).read(Files.readAllBytes(fresh.resolve("blue sky/0.png")));
        assertThat(Psd.succeed("predict", model, fresh).out().lines())
                .startsWith(
                        "path,class,probability",
                        "blue sky/0.png," + service.predict(image).get(0) + ","
                                + service.scores(image).getFloat(0, 0));

        Path second = folder.resolve("second.zip");
        Psd.succeed("train", fresh, "--from", model, "--classifier", "svm", "--out", second);
        assertThat(PsdModel.load(second).features(image)).isEqualTo(service.features(image));
        assertThat(Psd.succeed("predict", second, fresh.resolve("yellow/1.png")).out())
                .startsWith("path,class,score\n1.png,yellow,");

        Psd.succeed("inspect", model, "--out", folder.resolve("parts"));
        assertThat(Nd4j.createFromNpyFile(folder.resolve("parts/layer0.W.npy").toFile()))
                .isEqualTo(service.network().getParam("0_W"));
        assertThat(folder.resolve("parts/layer0.dictionary.png")).exists();
    }

    @Test
    void largerPhotographsGetAGraphThatEveryCommandTakes() throws IOException {
        Path model = folder.resolve("model.zip");
        Path labelled = photographs("labelled", 20, true);
        Psd trained = Psd.succeed("train", labelled, "--size=66x70", "--units=64", "--out", model);
        assertThat(trained.err()).contains("architecture multi-path");
        Path fresh = photographs("fresh", 2, true);
        assertThat(Psd.succeed("evaluate", model, fresh, "--json").number("meanClassAccuracy"))
                .isEqualTo(100);

        Path second = folder.resolve("second.zip");
        Psd.succeed("train", fresh, "--from", model, "--classifier", "ridge", "--out", second);
        PsdModel service = PsdModel.load(model);
        INDArray image = ImagePipeline.of(service).read(fresh.resolve("yellow/1.png"));
        INDArray features = service.features(image);
        assertThat(PsdModel.load(second).features(image)).isEqualTo(features);
        assertThat(PsdModel.load(second).predict(image)).containsExactly("yellow");

        // Exact codes replace those of every path.
        INDArray changes = service.features(image, Inference.EXACT).sub(features);
        double[] byPath = changes.reshape('c', 4, -1).amax(1).toDoubleVector();
        assertThat(Arrays.stream(byPath).filter(change -> change > 0).count()).isEqualTo(4);

        Psd.succeed("score", model, fresh, "--maps", folder.resolve("maps"));
        assertThat(folder.resolve("maps/yellow/1.png.png")).exists();
        Psd.succeed("inspect", model, "--data", fresh, "--out", folder.resolve("units"));
        assertThat(folder.resolve("units/units.html")).content().contains("data:image");
    }

    @Test
    void aZooNameWorksAsAModel() throws IOException {
        assertThat(Psd.succeed("zoo").out()).contains("natural-one-stage");
        Psd encoded = Psd.succeed(
                "encode",
                "natural-one-stage",
                photographs("few", 1, false),
                "--out",
                folder.resolve("features.npy"),
                "--json");
        assertThat(encoded.number("width")).isEqualTo(64 * 31 * 31);
    }
}
