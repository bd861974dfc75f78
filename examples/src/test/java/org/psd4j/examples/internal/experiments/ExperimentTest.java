package org.psd4j.examples.internal.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sound.sampled.AudioFileFormat;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.examples.BundledData;
import org.psd4j.examples.Experiment;
import org.psd4j.examples.Report;
import org.psd4j.examples.internal.Context;
import org.psd4j.examples.internal.Split;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.Samples;

/** Every experiment, from files to report, on tiny generated data in the official archives' layout. */
class ExperimentTest {
    private static final Map<Experiment, String> KEYS = Map.ofEntries(
            Map.entry(Experiment.BASES, "deadUnits"),
            Map.entry(Experiment.CONCEPTS, "psd:purity kMeans:both"),
            Map.entry(Experiment.SOUND, "spoken:accuracy bearings:randomAccuracy"),
            Map.entry(Experiment.TOPOGRAPHIC, "shift1:topographic turn25:shuffled ordinaryAccuracy"),
            Map.entry(Experiment.ALPHA, "accuracy rawAccuracy"),
            Map.entry(Experiment.NATURAL_WEIGHTS, "natural-one-stage:stages natural-two-stage:stages"),
            Map.entry(Experiment.ROUNDS, "tanhSnr tanhDensity"),
            Map.entry(Experiment.HAR, "accuracy10 randomAccuracy10"),
            Map.entry(Experiment.UCR, "accuracy randomAccuracy"),
            Map.entry(Experiment.ODDS, "falseAlarms"),
            Map.entry(Experiment.SKAB, "recall blame"),
            Map.entry(Experiment.MONITORING, "nab:model:falseAlarms"),
            Map.entry(
                    Experiment.FEW_LABELS,
                    "mnist:suggested:accuracy har:equal:labelledOnlyAccuracy digits:tunedAccuracy"),
            Map.entry(Experiment.NEW_INTENTS, "mahalanobisAuroc"),
            Map.entry(Experiment.DEFECTS, "cloth:recall"),
            Map.entry(Experiment.EMBEDDINGS, "predictorExplainedVariance refitExplainedVariance deadUnits"),
            Map.entry(
                    Experiment.SNR, "optimalVsPredictor exactVsOptimal exactVsPredictor exactVsRegressor exactDensity"),
            Map.entry(Experiment.MNIST, "psdError10 psdError100 psdError1000"),
            Map.entry(Experiment.CALTECH, "meanClassAccuracy randomFilterMeanClassAccuracy"),
            Map.entry(Experiment.TRADEOFFS, "speedup"),
            Map.entry(Experiment.STABILITY, "predictorStaysPositive exactStaysPositive density"),
            Map.entry(Experiment.CALTECH_DEEP, "meanClassAccuracy randomFilterMeanClassAccuracy"),
            Map.entry(Experiment.CALTECH_PATHS, "meanClassAccuracy randomFilterMeanClassAccuracy"),
            Map.entry(Experiment.CIFAR, "accuracy randomFilterAccuracy fewLabelAccuracy fewLabelRandomFilterAccuracy"),
            Map.entry(Experiment.MNIST_DEEP, "error error10 unpretrainedError unpretrainedError10"),
            Map.entry(Experiment.CONVOLUTIONAL, "patchRedundancy convolutionalRedundancy"));

    @TempDir
    static Path data;

    @BeforeAll
    static void writeSignals() throws IOException {
        Path har = Files.createDirectories(data.resolve("har"));
        Path ucr = Files.createDirectories(data.resolve("ucr"));
        double[][] waves = new double[12][24];
        StringBuilder series = new StringBuilder("@classLabel true 0 1\n@data\n");
        for (int row = 0; row < waves.length; row++) {
            int wave = row;
            Arrays.setAll(waves[row], step -> Math.sin(wave + step * (0.4 + wave % 2)));
            series.append(Arrays.toString(waves[row]).replaceAll("[^-\\d.,E]", "") + ":" + row % 2 + "\n");
        }
        for (String part : List.of("train", "test")) {
            Nd4j.writeAsNumpy(
                    Nd4j.createFromArray(waves), har.resolve(part + ".npy").toFile());
            Files.writeString(har.resolve(part + "-labels.csv"), "label\n" + "slow\nfast\n".repeat(6));
            for (String name : List.of("ACSF1", "BasicMotions", "GunPoint", "ItalyPowerDemand")) {
                Files.writeString(ucr.resolve(name + "_" + part.toUpperCase(Locale.ROOT) + ".ts"), series);
            }
        }
    }

    @BeforeAll
    static void generate() throws IOException {
        for (int i = 0; i < 4; i++) {
            for (String folder : List.of(
                    "BSDS300/images/train",
                    "BSDS300/images/test",
                    "foreman/qcif_luma",
                    "101_ObjectCategories/0",
                    "101_ObjectCategories/1")) {
                Pictures.save(stripes(48, folder.endsWith("1") ? 1 : 0, i), data.resolve(folder + "/" + i + ".png"));
            }
        }
        for (int i = 0; i < 12; i++) {
            Pictures.save(stripes(32, i % 2, i), data.resolve("cifar10/" + i % 2 + "/" + i + ".png"));
        }
        sensors("odds/made-train.csv", "a,b", 100, "%s,%s");
        sensors("odds/made-test.csv", "a,b,outlier", 500, "%s,%s,%d");
        sensors("skab/valve/0.csv", "datetime;a;b;anomaly;changepoint", 500, "%4$d;%s;%s;%d;0");
        sensors("nab/made-train.csv", "timestamp,value", 400, "%4$d,%2$s");
        sensors("nab/made-test.csv", "timestamp,value,anomaly", 500, "%4$d,%2$s,%3$d");
        sensors("tep/healthy.csv", "a,b", 400, "%s,%s");
        sensors("tep/test/d01.csv", "a,b,fault", 500, "%s,%s,%d");
        for (int i = 0; i < 12; i++) {
            Pictures.save(stripes(32, 0, i), data.resolve("defects/cloth/good/" + i + ".png"));
            Pictures.save(
                    stripes(32, i % 2, 100 + i),
                    data.resolve("defects/cloth/test/" + (i % 2 == 0 ? "good/" : "turned/") + i + ".png"));
        }
        Files.createDirectories(data.resolve("intents"));
        for (String part : List.of("train", "test")) {
            Nd4j.writeAsNumpy(
                    Nd4j.randn(part.length(), new long[] {200, 16}),
                    data.resolve("intents/" + part + ".npy").toFile());
            Files.writeString(
                    data.resolve("intents/" + part + "-labels.csv"), "label\n" + "a\nb\nc\nd\ne\n".repeat(40));
        }
        for (String part : List.of("spoken/train", "spoken/test", "spoken/more", "bearings/train", "bearings/test")) {
            for (int i = 0; i < 4; i++) {
                byte[] noise = new byte[300];
                new Random(i + part.hashCode()).nextBytes(noise);
                AudioSystem.write(
                        new AudioInputStream(
                                new ByteArrayInputStream(noise),
                                new AudioFormat(1000, 8, 1, false, false),
                                noise.length),
                        AudioFileFormat.Type.WAVE,
                        Files.createDirectories(data.resolve(part + "/" + i % 2))
                                .resolve(i + ".wav")
                                .toFile());
            }
        }
        Files.createDirectories(data.resolve("mnist"));
        for (String part : List.of("train", "t10k")) {
            ByteBuffer images = ByteBuffer.allocate(16 + 60 * 784)
                    .putInt(0x803)
                    .putInt(60)
                    .putInt(28)
                    .putInt(28);
            ByteBuffer labels = ByteBuffer.allocate(8 + 60).putInt(0x801).putInt(60);
            for (int i = 0; i < 60; i++) {
                images.put((byte[]) stripes(28, i % 2, i).getRaster().getDataElements(0, 0, 28, 28, null));
                labels.put((byte) (i % 2));
            }
            Files.write(data.resolve("mnist/" + part + "-images-idx3-ubyte"), images.array());
            Files.write(data.resolve("mnist/" + part + "-labels-idx1-ubyte"), labels.array());
        }
    }

    /** Two sensors, one of which fails at row 450. The format takes them, the label and the row. */
    private static void sensors(String file, String header, int rows, String format) throws IOException {
        Random random = new Random(rows);
        List<String> lines = new ArrayList<>(List.of(header));
        for (int row = 0; row < rows; row++) {
            int fault = row < 450 ? 0 : 1;
            lines.add(format.formatted(random.nextGaussian(), random.nextGaussian() + 20 * fault, fault, row));
        }
        Files.createDirectories(data.resolve(file).getParent());
        Files.write(data.resolve(file), lines);
    }

    @ParameterizedTest
    @EnumSource(names = {"ODDS", "SKAB"})
    void theModelAndItsControlsFindAnObviousFault(Experiment experiment, @TempDir Path out) throws IOException {
        Map<String, Object> values =
                experiment.run(data, out, 1, true, line -> {}).values();
        assertThat(Stream.of("auroc", "neighboursAuroc", "mahalanobisAuroc").map(values::get))
                .containsOnly(1.0);
    }

    @Test
    void monitoringFindsAnObviousFaultInEachSetOfLogs(@TempDir Path out) throws IOException {
        Map<String, Object> values =
                Experiment.MONITORING.run(data, out, 1, true, line -> {}).values();
        for (String key : List.of("nab:model", "skab:model", "tep:model", "tep:mahalanobis")) {
            assertThat(values).containsEntry(key + ":auroc", 1.0).containsEntry(key + ":faultsFound", 1L);
        }
    }

    @Test
    void theDefectModelAndItsControlsTellTurnedStripes(@TempDir Path out) throws IOException {
        Map<String, Object> values =
                Experiment.DEFECTS.run(data, out, 1, true, line -> {}).values();
        assertThat(Stream.of("cloth:auroc", "cloth:randomAuroc", "cloth:pixelAuroc")
                        .map(values::get))
                .containsOnly(1.0);
    }

    @Test
    void intentsThatAreNoiseAreToldNoBetterThanByChance(@TempDir Path out) throws IOException {
        Map<String, Object> values =
                Experiment.NEW_INTENTS.run(data, out, 1, true, line -> {}).values();
        assertThat(Stream.of("auroc", "nearestAuroc").map(key -> (double) values.get(key)))
                .allSatisfy(auroc -> assertThat(auroc).isBetween(0.35, 0.65));
    }

    /** Whitening plays down two regular textures, so a barely trained map tells them apart only in part. */
    @Test
    void aMapTellsStripesApartBetterThanChance(@TempDir Path out) throws IOException {
        Map<String, Object> values =
                Experiment.TOPOGRAPHIC.run(data, out, 1, true, line -> {}).values();
        assertThat((double) values.get("accuracy")).isGreaterThan(60);
    }

    private static BufferedImage stripes(int side, int direction, int seed) {
        Random random = new Random(seed);
        BufferedImage image = new BufferedImage(side, side, BufferedImage.TYPE_BYTE_GRAY);
        for (int pixel = 0; pixel < side * side; pixel++) {
            double wave = Math.sin(0.8 * (direction == 0 ? pixel % side : pixel / side));
            image.getRaster().setSample(pixel % side, pixel / side, 0, 100 + 80 * wave + 60 * random.nextDouble());
        }
        return image;
    }

    @ParameterizedTest
    @EnumSource(Experiment.class)
    void aQuickRunSaysSoAndReportsItsKeys(Experiment experiment, @TempDir Path out) throws IOException {
        Report report = experiment.run(data, out, 1, true, line -> {});
        assertThat(report.toString()).contains("quick run", "| -");
        for (String key : KEYS.get(experiment).split(" ")) {
            double value = ((Number) report.values().get(key)).doubleValue();
            assertThat(value).as(key).isFinite();
            if (Set.of("meanClassAccuracy", "accuracy", "accuracy10", "error10", "psdError10")
                    .contains(key)) {
                assertThat(value).as("horizontal against vertical stripes").isEqualTo(key.endsWith("rror10") ? 0 : 100);
            }
        }
    }

    @Test
    void missingDataIsExplained(@TempDir Path empty) {
        assertThatThrownBy(() -> Experiment.SNR.run(empty, empty, 1, true, line -> {}))
                .hasMessageContainingAll("bsds300/", "berkeley.edu");
    }

    @Test
    void aSplitNeverTestsOnATrainingSample() throws IOException {
        Split split = Split.draw(BundledData.fashionTest(), 30, 50, 1);
        Function<Samples, List<List<String>>> ids =
                part -> IntStream.range(0, part.size()).mapToObj(part::id).toList();
        assertThat(ids.apply(split.train())).hasSize(300).doesNotContainAnyElementsOf(ids.apply(split.test()));
        assertThat(split.test().size()).isEqualTo(500);
    }

    @Test
    void shiftedCopiesAreFullyRedundant() {
        double[][] atoms = new double[2][81];
        atoms[0][3] = 1;
        atoms[1][77] = -1;
        assertThat(ConvolutionalTraining.redundancy(atoms)).isEqualTo(1);
    }

    @Test
    void theAblationStartsFromTheZoosTwoStages() {
        Layer[] layers = Stream.concat(
                        Stream.of(new ContrastNormalizationLayer(9)), TwoStageVariants.ZOO.without(Set.of()).stream())
                .toArray(Layer[]::new);
        MultiLayerNetwork ablated = new Context(data, 1, true, line -> {}).network(new int[] {1, 143, 143}, layers);
        assertThat(ablated.getLayerWiseConfigurations().toJson())
                .isEqualTo(PsdZooModel.builder(Architecture.TWO_STAGE)
                        .build()
                        .init()
                        .getLayerWiseConfigurations()
                        .toJson());
    }
}
