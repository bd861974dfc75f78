package org.psd4j.internal.pretrain;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.ArchiveWriter;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.layer.LayerStream;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.AtomicFile;

/** Trains all of a network's PSD layers at once, a batch at a time. Call every method outside any workspace. */
public final class OnlineRun {

    private static final int FORMAT_VERSION = 3;
    private static final String KIND = "saved psd4j online trainer";
    private static final String STATE = "online.json";
    private static final String CONFIGURATION = "configuration.json";

    private final Network network;
    private final List<OnlineLayer> layers;
    private long batches;

    /** The components are the keys of {@link #STATE}. */
    private record Saved(int formatVersion, boolean graph, long batches, List<LayerStream.State> layers) {}

    private OnlineRun(Network network) {
        this.network = network;
        layers = Settings.trainable(network, List.of()).stream()
                .map(OnlineLayer::new)
                .toList();
    }

    /** Starts from a copy of the network. */
    public static OnlineRun of(Network network) {
        return new OnlineRun(copy(network));
    }

    /** Learns from one batch, from the lowest layer up, and returns how each layer did on it. */
    public List<Summary> learn(INDArray[] features, INDArray @Nullable [] masks) {
        IteratorData.Batch batch = new IteratorData.Batch(features, masks);
        List<Summary> summaries = new ArrayList<>();
        try {
            for (OnlineLayer layer : layers) {
                summaries.add(layer.learn(batch.inputOf(network, layer.runtime()), () -> "batch " + (batches + 1)));
            }
        } finally {
            network.model().clear();
        }
        batches++;
        return summaries;
    }

    public long batches() {
        return batches;
    }

    /** Returns a new network with each layer's averaged weights. */
    public Model snapshot() {
        Network copy = copy(network);
        for (OnlineLayer layer : layers) {
            layer.writeAverage(PsdRuntime.unwrap(copy.layer(Network.nameOf(layer.runtime())))
                    .orElseThrow());
        }
        return copy.model();
    }

    public void save(Path file) throws IOException {
        Saved saved = new Saved(
                FORMAT_VERSION,
                isGraph(network),
                batches,
                layers.stream().map(layer -> layer.stream().state()).toList());
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial);
                    ArchiveWriter archive = new ArchiveWriter(out)) {
                archive.add(STATE, Json.write(saved));
                archive.add(CONFIGURATION, network.configuration().getBytes(StandardCharsets.UTF_8));
                archive.add(Checkpoint.PARAMETERS, network.model().params());
                for (int index = 0; index < layers.size(); index++) {
                    archive.add(
                            "updater" + index + ".bin",
                            layers.get(index).stream().trainer().snapshot());
                    archive.add("average" + index + ".bin", layers.get(index).average());
                }
            }
        });
    }

    public static OnlineRun load(Path file) throws IOException {
        try (Archive archive = Archive.of(file, KIND)) {
            Saved saved = Json.read(archive.text(STATE), Saved.class, FORMAT_VERSION, archive.source());
            OnlineRun run = new OnlineRun(
                    Network.restore(saved.graph(), archive.text(CONFIGURATION), archive.array(Checkpoint.PARAMETERS)));
            run.batches = saved.batches();
            for (int index = 0; index < run.layers.size(); index++) {
                run.layers
                        .get(index)
                        .restore(
                                saved.layers().get(index),
                                archive.array("updater" + index + ".bin"),
                                archive.array("average" + index + ".bin"));
            }
            return run;
        }
    }

    private static Network copy(Network network) {
        INDArray parameters = network.model().params();
        if (parameters == null) {
            throw new IllegalArgumentException("The network has no parameters yet. Call init() first.");
        }
        return Network.restore(isGraph(network), network.configuration(), parameters.dup());
    }

    private static boolean isGraph(Network network) {
        return network.model() instanceof ComputationGraph;
    }
}
