package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.split;
import static org.psd4j.testing.Fixtures.values;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.node.ObjectNode;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

class CheckpointTest {
    private final INDArray data = sparseData(320);

    @TempDir
    Path folder;

    private static MultiLayerNetwork stack() {
        return network(
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(10).build(),
                new PsdLayer.Builder().nOut(6).build());
    }

    private PsdPretrainer.Builder pretrainer() {
        return PsdPretrainer.builder()
                .epochs(3)
                .stopEarly(batches(data, 100), 3)
                .checkpoint(folder.resolve("run"), Duration.ZERO)
                .resume(true);
    }

    /** Reshuffles on every reset, as a user's own iterator may. */
    private DataSetIterator shuffling() {
        Random random = new Random(3);
        List<DataSet> batches = new ArrayList<>(split(data, 64));
        return new ExistingDataSetIterator(batches) {
            @Override
            public void reset() {
                Collections.shuffle(batches, random);
                super.reset();
            }
        };
    }

    private void interruptAt(int step) {
        AtomicInteger steps = new AtomicInteger();
        PretrainListener crash = new PretrainListener() {
            @Override
            public void onStep(PretrainReport report) {
                Objects.checkIndex(steps.incrementAndGet(), step);
            }
        };
        assertThatThrownBy(() -> pretrainer().listener(crash).build().pretrain(stack(), shuffling()))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 13, 16, 24})
    void aResumedRunEndsWithTheBitsOfAnUnbrokenOne(int step) {
        MultiLayerNetwork unbroken = stack();
        PretrainResult expected = PsdPretrainer.builder()
                .epochs(3)
                .stopEarly(batches(data, 100), 3)
                .build()
                .pretrain(unbroken, shuffling());
        interruptAt(step);
        MultiLayerNetwork resumed = stack();
        CollectScoresListener steps = new CollectScoresListener(1);
        resumed.setListeners(steps);
        assertThat(pretrainer().build().pretrain(resumed, shuffling())).hasToString(expected.toString());
        assertThat(values(resumed.params())).isEqualTo(values(unbroken.params()));
        assertThat(steps.getListScore().size()).isEqualTo(31 - step);
    }

    @Test
    void anyChangeOfConfigurationIsRefusedByName() {
        Map<String, UnaryOperator<ConvPsdLayer.Builder>> changes = Map.of(
                "stride", layer -> layer.stride(2),
                "padding", layer -> layer.padding(1),
                "pooling", layer -> layer.pooling(Pooling.max(2)),
                "rectifier", layer -> layer.rectifier(Rectifier.ABS),
                "removePatchMean", layer -> layer.removePatchMean(true),
                "tolerance", layer -> layer.tolerance(0.1));
        Consumer<UnaryOperator<ConvPsdLayer.Builder>> run = change -> PsdPretrainer.builder()
                .checkpoint(folder.resolve("run"), Duration.ofHours(1))
                .resume(true)
                .build()
                .pretrain(
                        network(
                                InputType.convolutional(6, 6, 1),
                                change.apply(new ConvPsdLayer.Builder(3).nOut(4))
                                        .build()),
                        batches(gaussian(1, 8, 1, 6, 6), 8));
        run.accept(layer -> layer);

        changes.forEach((name, change) ->
                assertThatThrownBy(() -> run.accept(change)).hasMessageContaining("other settings (" + name + ": "));
    }

    @Test
    void otherWeightsInALayerThatIsNotTrainedAreRefused() {
        pretrainer().layers(1).build().pretrain(stack(), shuffling());

        assertThatThrownBy(() -> pretrainer().layers(1).build().pretrain(roughened(stack()), shuffling()))
                .hasMessageContaining("other weights in layer \"layer0\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parameters.bin", "updater.bin", "best.bin", "configuration.json", "silence", "missSum"})
    void aCheckpointThatLacksAnEntryOrAKeyIsRefused(String part) throws IOException {
        interruptAt(8);
        try (FileSystem zip = FileSystems.newFileSystem(folder.resolve("run"))) {
            if (!Files.deleteIfExists(zip.getPath(part))) {
                Path progress = zip.getPath("progress.json");
                JsonNode tree = new ObjectMapper().readTree(Files.readString(progress));
                ((ObjectNode) tree.findParent(part)).remove(part);
                Files.writeString(progress, tree.toString());
            }
        }

        assertThatThrownBy(() -> pretrainer().build().pretrain(stack(), shuffling()))
                .hasMessageContaining("not a whole psd4j checkpoint")
                .hasMessageContaining(part);
    }

    @Test
    void otherDataOrSettingsAreRefusedAndChangeNothing() {
        interruptAt(8);
        MultiLayerNetwork network = stack();
        assertThatThrownBy(() -> pretrainer().build().pretrain(network, batches(data.add(1e-3), 64)))
                .hasMessageContaining("other data");
        assertThatThrownBy(() -> pretrainer().epochs(4).build().pretrain(network, shuffling()))
                .hasMessageContaining("other settings");
        assertThat(values(network.params())).isEqualTo(values(stack().params()));
    }
}
