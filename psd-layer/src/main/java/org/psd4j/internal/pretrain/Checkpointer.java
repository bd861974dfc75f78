package org.psd4j.internal.pretrain;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.layer.LayerSpec;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.AtomicFile;
import org.psd4j.spi.ResumeException;

/** Saves a run now and then, and takes it up again. Without checkpoint settings it does nothing. */
final class Checkpointer {
    private final Settings.@Nullable Checkpoints settings;
    private final Network network;
    private final Model model;
    private final List<PsdRuntime> plan;
    private final Supplier<JsonNode> configuration;
    private final TrainingData data;
    private final String run;
    private long lastSave = System.nanoTime();
    private long saveNanos;

    private @Nullable Checkpoint resumed;
    private @Nullable INDArray untouched;

    Checkpointer(Settings settings, Network network, List<PsdRuntime> plan, TrainingData data) {
        this.settings = settings.checkpoints();
        this.network = network;
        this.model = network.model();
        this.plan = plan;
        this.configuration = () -> settings.configuration(network);
        this.data = data;
        this.run = this.settings == null
                ? ""
                : settings.fingerprint() + data.fingerprint() + " "
                        + plan.stream()
                                .map(layer ->
                                        List.of(layer.getIndex(), layer.conf().getSeed(), describe(layer)))
                                .toList();
    }

    /** Returns where the run starts, having loaded the parameters and read the passes that are over. */
    Progress start() {
        Progress fresh = new Progress();
        fresh.run = run;
        if (settings == null) {
            return fresh;
        }
        data.startChecksum();
        try {
            AtomicFile.requireWritable(settings.file());
            if (!settings.resume() || !Files.exists(settings.file())) {
                return fresh;
            }
            resumed = Checkpoint.read(settings.file());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        Progress progress = resumed.progress();
        INDArray parameters = resumed.parameters();
        if (resumed.configuration() != null) {
            Optional<String> difference = Json.difference(resumed.configuration(), configuration.get());
            if (difference.isPresent()) {
                throw refusal("other settings (" + difference.get() + ")");
            }
        }
        if (!progress.run.equals(run) || parameters.length() != model.numParams()) {
            throw refusal("another network or other settings");
        }
        requireSameFixedLayers(parameters);
        untouched = model.params().dup();
        model.params().assign(parameters.reshape(model.params().shape()));
        data.skipPasses(progress.layer == null ? progress.passes : progress.passes - 1);
        if (progress.layer == null) {
            verifyData();
        }
        return progress;
    }

    /** The few settings that version 1 recorded, in its spelling. */
    private static String describe(PsdRuntime layer) {
        JsonNode conf = Json.tree(layer.conf().toJson()).path("layer");
        LayerSpec spec = layer.spec();
        return Arrays.asList(
                        layer.layerConf().getNIn(),
                        spec.geometry().atomLength(),
                        spec.units(),
                        conf.path("encoder").asText(),
                        conf.path("lambda").asText(),
                        conf.path("density").asText(),
                        spec.objective().codeStep().alpha(),
                        layer.layerConf().getIUpdater())
                .toString();
    }

    /** Resuming replaces all parameters, which must not change the layers that the run leaves alone. */
    private void requireSameFixedLayers(INDArray parameters) {
        Network saved = Network.restore(model instanceof ComputationGraph, network.configuration(), parameters);
        for (Layer layer : network.layers()) {
            String name = Network.nameOf(layer);
            boolean trained = plan.stream().map(Network::nameOf).anyMatch(name::equals);
            if (!trained
                    && layer.numParams() > 0
                    && !layer.params().equalsWithEps(saved.layer(name).params(), 1e-6)) {
                throw refusal("other weights in layer \"" + name + "\"");
            }
        }
    }

    /** An array of the layer that was in training, until {@link #verifyData} has passed. */
    @Nullable
    INDArray resumedArray(String name) {
        return resumed == null ? null : resumed.arrays().get(name);
    }

    /** Call this when the data has been read as far as the checkpoint had. */
    void verifyData() {
        if (resumed != null && data.checksum() != resumed.progress().dataChecksum) {
            model.params().assign(untouched);
            throw refusal("other data, or the same data in another order");
        }
        resumed = null;
        untouched = null;
    }

    /** Unless every step is to be saved, saving takes at most a tenth of the time. */
    boolean due() {
        return settings != null
                && (data.hasLongSteps()
                        || settings.interval().isZero()
                        || System.nanoTime() - lastSave
                                >= Math.max(settings.interval().toNanos(), 10 * saveNanos));
    }

    void save(Progress progress, Map<String, INDArray> layerArrays) {
        if (settings == null) {
            return;
        }
        long start = System.nanoTime();
        progress.passes = data.passes();
        progress.dataChecksum = data.checksum();
        Map<String, INDArray> arrays = new TreeMap<>(layerArrays);
        arrays.put(Checkpoint.PARAMETERS, model.params());
        try {
            new Checkpoint(progress, configuration.get(), arrays).write(settings.file());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        lastSave = System.nanoTime();
        saveNanos = lastSave - start;
    }

    private ResumeException refusal(String difference) {
        return new ResumeException("Cannot resume from %s: it was made with %s. Delete it to start again."
                .formatted(Objects.requireNonNull(settings).file(), difference));
    }
}
