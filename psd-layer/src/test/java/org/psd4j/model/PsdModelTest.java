package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.values;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.ConvPsdLayer;
import org.psd4j.options.Rectifier;
import org.psd4j.spi.AtomicFile;

class PsdModelTest {
    private static final InputType IMAGES = InputType.convolutional(6, 6, 1);
    private final INDArray raw = gaussian(1, 12, 1, 6, 6).muli(40).addi(100);

    @TempDir
    Path folder;

    private PsdModel model() {
        Preprocessing preprocessing = Preprocessing.fit(Normalization.GLOBAL, batches(raw, 5));
        MultiLayerNetwork features = roughened(network(
                IMAGES,
                new ConvPsdLayer.Builder(3, 3).nOut(4).rectifier(Rectifier.ABS).build()));
        LinearClassifier.Fit fit = LinearClassifier.logistic()
                .regularization(1e-3)
                .fit(features.output(preprocessing.apply(raw)).reshape(12, -1), oneHot(DataType.FLOAT, 12, 2));
        return PsdModel.builder(fit.appendTo(features, IMAGES), preprocessing)
                .classNames(List.of("naïve", "\"b\""))
                .provenance("data", "noise")
                .build();
    }

    @Test
    void aSavedModelOpensHereAndInStockDl4j() throws IOException {
        PsdModel model = model();
        Path file = folder.resolve("new folder/model.zip");
        model.save(file);
        PsdModel loaded = PsdModel.load(new ByteArrayInputStream(Files.readAllBytes(file)));
        assertThat(values(loaded.scores(raw))).isEqualTo(values(model.scores(raw)));
        assertThat(loaded.predict(raw.reshape(12, 36))).startsWith("naïve", "\"b\"", "naïve", "\"b\"");
        assertThat(loaded.provenance()).containsEntry("data", "noise").containsEntry("seed", "7");
        assertThat(loaded.scoresAreProbabilities()).isTrue();
        assertClose(
                ModelSerializer.restoreMultiLayerNetwork(file.toFile())
                        .output(model.preprocessing().apply(raw)),
                model.scores(raw),
                0);
    }

    @Test
    void onlyAModelThatNeedsVersionTwoStatesItAndItsKeysSurviveSaving() throws IOException {
        PsdModel plain = model();
        assertThat(savedManifest(plain))
                .contains("\"formatVersion\" : 1")
                .doesNotContain("fill", "doubleInput", "warn");

        Preprocessing filling = plain.preprocessing().withFillValues(values(raw.slice(0)));
        assertThat(savedManifest(PsdModel.builder(plain.network(), filling).build()))
                .contains("\"formatVersion\" : 2");
        assertClose(
                PsdModel.load(folder.resolve("model.zip")).scores(Nd4j.valueArrayOf(new long[] {1, 36}, Float.NaN)),
                plain.scores(raw.slice(0).reshape(1, 36)),
                0);

        INDArray far = raw.castTo(DataType.DOUBLE).add(1e11);
        Preprocessing precise = Preprocessing.fit(Normalization.GLOBAL, batches(far, 5));
        assertThat(savedManifest(PsdModel.builder(plain.network(), precise).build()))
                .contains("\"formatVersion\" : 2");
        PsdModel loaded = PsdModel.load(folder.resolve("model.zip"));
        assertThat(loaded.preprocessing().inputType()).isEqualTo(DataType.DOUBLE);
        assertClose(loaded.scores(far), plain.scores(raw), 1e-4);
    }

    private String savedManifest(PsdModel model) throws IOException {
        model.save(folder.resolve("model.zip"));
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("model.zip"))) {
            return Files.readString(zip.getPath("psd4j.json"));
        }
    }

    @Test
    void aGraphKeepsMergingChannelsLastUnderAClassifierAndInAFile() throws IOException {
        InputType channelsLast = InputType.convolutional(6, 6, 1, CNN2DFormat.NHWC);
        ComputationGraph graph = new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(1)
                .graphBuilder()
                .addInputs("image")
                .addLayer("left", new ConvPsdLayer.Builder(3).nOut(2).build(), "image")
                .addLayer("right", new ConvPsdLayer.Builder(3).nOut(3).build(), "image")
                .addVertex("both", new MergeVertex(), "left", "right")
                .setOutputs("both")
                .setInputTypes(channelsLast)
                .build());
        graph.init();
        INDArray images = gaussian(2, 12, 6, 6, 1);
        INDArray features = graph.outputSingle(images).dup('c').reshape(12, -1);
        LinearClassifier.Fit fit =
                LinearClassifier.logistic().regularization(1e-3).fit(features, oneHot(DataType.FLOAT, 12, 2));
        ComputationGraph classifier = fit.appendTo(graph, channelsLast);

        PsdModel.builder(graph, Preprocessing.none(6, 6, 1)).build().save(folder.resolve("graph.zip"));
        assertClose(PsdModel.load(folder.resolve("graph.zip")).features(images), features, 0);
        assertThat(classifier.outputSingle(images).argMax(1).toIntVector()).containsExactly(fit.predict(features));
    }

    @Test
    void aGraphIsAModelToo() throws IOException {
        PsdModel list = model();
        PsdModel.builder(((MultiLayerNetwork) list.network()).toComputationGraph(), list.preprocessing())
                .build()
                .save(folder.resolve("graph.zip"));
        assertClose(PsdModel.load(folder.resolve("graph.zip")).features(raw), list.features(raw), 0);
        assertClose(
                PsdModel.load(folder.resolve("graph.zip")).features(raw, Inference.EXACT),
                list.features(raw, Inference.EXACT),
                0);
    }

    @Test
    void exactFeaturesPassThroughTheRestOfTheStage() {
        PsdModel model = model();
        assertClose(
                model.features(raw, Inference.EXACT),
                Transforms.abs(model.codes(raw, Inference.EXACT)).reshape(12, -1),
                0);
    }

    @Test
    void manyThreadsGetTheSameAnswers() throws Exception {
        PsdModel model = model();
        ExecutorService pool = Executors.newFixedThreadPool(6);
        List<Future<double[]>> answers = IntStream.range(0, 120)
                .mapToObj(call -> pool.submit(() ->
                        values(model.scores(raw.get(NDArrayIndex.interval(call % 12, call % 12 + 1))))))
                .toList();
        pool.shutdown();
        for (int call = 0; call < answers.size(); call++) {
            assertClose(answers.get(call).get(), values(model.scores(raw).getRow(call % 12)), 1e-5);
        }
    }

    @Test
    void truncatedForeignAndNewerFilesAreExplained() throws IOException {
        Path file = folder.resolve("model.zip");
        model().save(file);
        byte[] whole = Files.readAllBytes(file);
        for (int length : new int[] {0, 10, whole.length / 2, whole.length - 5}) {
            assertThatThrownBy(() -> PsdModel.load(new ByteArrayInputStream(whole, 0, length)))
                    .hasMessageContaining("truncated");
        }
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Files.writeString(zip.getPath("psd4j.json"), "{\"formatVersion\": 99}");
        }
        assertThatThrownBy(() -> PsdModel.load(file)).hasMessageContainingAll("version 99", "Upgrade");
        ModelSerializer.writeModel(model().network(), file.toFile(), false);
        assertThatThrownBy(() -> PsdModel.load(file)).hasMessageContaining("not a psd4j model");
    }

    @Test
    void aFailedWriteLeavesTheOldFileAndNoOther() throws IOException {
        Path file = Files.writeString(folder.resolve("model.zip"), "old");
        assertThatThrownBy(() -> AtomicFile.write(file, partial -> {
                    Files.writeString(partial, "half");
                    throw new IOException("disk full");
                }))
                .hasMessageEndingWith("disk full");
        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("model.zip");
    }

    @ParameterizedTest
    @CsvSource({
        "NONE,1,5,7",
        "CENTER,-1,-2,0",
        "GLOBAL,-1.6124515,-0.1240347,0.6201737",
        "COLUMN,-1,-1,0",
        "SAMPLE,-1.3363062,0.2672612,1.069045"
    })
    void normalisationsMatchTheirDefinitionsAndInvert(Normalization kind, double first, double second, double third) {
        INDArray rows = Nd4j.createFromArray(new float[][] {{1, 5, 7}, {3, 9, 7}});
        Preprocessing preprocessing = Preprocessing.fit(kind, batches(rows, 1));
        double[] expected = {first, second, third};
        assertClose(values(preprocessing.apply(rows).getRow(0)), expected, 1e-6);
        assertClose(preprocessing.invert(preprocessing.apply(rows), rows), rows, 1e-6);
    }
}
