package org.psd4j.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OrtException;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.ImageScorer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;
import org.psd4j.zoo.job.Training;

/** The scores of exported anomaly models, and the stock layers that stand beside ours. */
class DetectorsTest {
    private static PsdModel trainOn(Path data) throws IOException {
        try (Samples healthy = new DataReader().forAnomalies(true).open(data)) {
            return new Training()
                    .architecture(Architecture.ANOMALY)
                    .run(healthy)
                    .model();
        }
    }

    /** A noisy colour texture, with a dark spot if it is faulty. */
    private static void part(Path file, int seed, boolean faulty) throws IOException {
        Random random = new Random(seed);
        BufferedImage image = new BufferedImage(48, 32, BufferedImage.TYPE_INT_RGB);
        for (int pixel = 0; pixel < 48 * 32; pixel++) {
            int x = pixel % 48;
            int y = pixel / 48;
            int level = faulty && Math.abs(x - 36) < 3 && Math.abs(y - 8) < 3
                    ? 10
                    : (int) (120 + 50 * Math.sin(x) + 20 * random.nextDouble());
            image.setRGB(x, y, level << 16 | (level / 2) << 8 | (level / 3));
        }
        Pictures.save(image, file);
    }

    @Test
    void aDefectModelFindsASpotAndABlankFrameInJavaAndInOnnx(@TempDir Path folder) throws IOException, OrtException {
        for (int i = 0; i < 40; i++) {
            part(folder.resolve("good/" + i + ".png"), i, false);
        }
        part(folder.resolve("new/0.png"), 100, true);
        Pictures.save(new BufferedImage(48, 32, BufferedImage.TYPE_INT_RGB), folder.resolve("new/1.png"));
        trainOn(folder.resolve("good")).save(folder.resolve("m.zip"));
        PsdModel model = PsdModel.load(folder.resolve("m.zip"));
        ImageScorer scorer = ImageScorer.of(model);
        try (Samples images = new DataReader().like(model).open(folder.resolve("new"));
                Exported exported = Exported.of(model)) {
            List<ImageScorer.Result> results = scorer.score(images.readAll());
            assertThat(results)
                    .hasSize(2)
                    .allSatisfy(result -> assertThat(result.score()).isGreaterThan(2 * scorer.threshold()));
            assertThat(results.get(0).x()).isCloseTo(0.75, within(0.1));
            assertThat(results.get(0).y()).isCloseTo(0.25, within(0.15));
            Map<String, INDArray> outputs = exported.run(images.readAll());
            assertThat(outputs).containsOnlyKeys("score", "map");
            INDArray maps = model.features(images.readAll());
            assertThat(outputs.get("map")
                            .reshape(2, -1)
                            .sub(maps)
                            .diviColumnVector(maps.max(1))
                            .amaxNumber()
                            .doubleValue())
                    .isLessThan(1e-3);
            assertThat(outputs.get("score").getDouble(0))
                    .isCloseTo(
                            results.get(0).score(), within(1e-3 * results.get(0).score()));
        }
    }

    @Test
    void tiesRaiseNoAlarmAndAHugeReadingDoes(@TempDir Path folder) throws IOException, OrtException {
        PsdModel model = trainOn(
                Files.writeString(folder.resolve("states.csv"), "a,b\n" + "0,0.1\n0.3,0\n0.3,0.1\n".repeat(200)));
        try (Exported exported = Exported.of(model)) {
            double threshold = Double.parseDouble(exported.metadata().get("threshold"));
            INDArray rows = Nd4j.createFromArray(new float[][] {{0, 0.1f}, {0.3f, 0}, {0.3f, 0.1f}, {3.4e38f, 0}});
            assertThat(Arrays.stream(exported.run(rows).get("score").toDoubleVector())
                            .mapToObj(score -> score > threshold))
                    .containsExactly(false, false, false, true);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"Same", "Truncate"})
    void convolutionBatchNormalisationAndDropoutAgree(ConvolutionMode mode) throws IOException, OrtException {
        MultiLayerNetwork network = Stacks.of(
                1,
                new int[] {2, 9, 8},
                new ConvolutionLayer.Builder(3, 2)
                        .stride(2, 1)
                        .convolutionMode(mode)
                        .nOut(4)
                        .activation(Activation.RELU)
                        .build(),
                new BatchNormalization(),
                new DropoutLayer.Builder(0.5).build());
        network.params()
                .addi(Nd4j.rand(network.params().shape())
                        .castTo(network.params().dataType())
                        .muli(0.3));
        Exported.assertAgrees(
                PsdModel.builder(network, Preprocessing.none(2, 9, 8)).build(), Nd4j.randn(1, new long[] {3, 2, 9, 8}));
    }
}
