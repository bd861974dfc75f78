package org.psd4j.internal.pretrain;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.Json;
import org.psd4j.spi.AtomicFile;

/**
 * A run, frozen between two steps.
 *
 * @param configuration the network's and the pretrainer's settings; absent in version 1
 * @param arrays the network's parameters and, within a layer, its updater's state and its best parameters so far
 */
record Checkpoint(Progress progress, @Nullable JsonNode configuration, Map<String, INDArray> arrays) {
    static final String PARAMETERS = "parameters.bin";
    static final String UPDATER = "updater.bin";
    static final String BEST = "best.bin";
    private static final String PROGRESS = "progress.json";
    private static final String CONFIGURATION = "configuration.json";
    private static final String KIND = "whole psd4j checkpoint";

    /** Reads a checkpoint, and refuses one that lacks any entry or key that its progress calls for. */
    static Checkpoint read(Path file) throws IOException {
        Archive archive;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            archive = Archive.read(in, file.toString(), KIND);
        }
        Progress progress =
                Json.read(archive.open(PROGRESS, KIND), Progress.class, Progress.FORMAT_VERSION, file.toString());
        boolean first = progress.formatVersion == 1;
        Optional<String> missing = Json.missingKeys(Json.tree(archive.open(PROGRESS, KIND)), Json.tree(progress))
                .filter(key -> !(first && Set.of("fullBatch", "direction").contains(key)))
                .findFirst();
        if (missing.isPresent()) {
            throw new IOException(
                    "%s is not a %s: its %s has no \"%s\".".formatted(file, KIND, PROGRESS, missing.get()));
        }
        Map<String, INDArray> arrays = new HashMap<>();
        List<String> names = progress.layer == null
                ? List.of(PARAMETERS)
                : progress.layer.best == null ? List.of(PARAMETERS, UPDATER) : List.of(PARAMETERS, UPDATER, BEST);
        for (String name : names) {
            arrays.put(name, Nd4j.read(archive.open(name, KIND)));
        }
        return new Checkpoint(progress, first ? null : Json.tree(archive.open(CONFIGURATION, KIND)), arrays);
    }

    void write(Path file) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        for (Map.Entry<String, INDArray> array : arrays.entrySet()) {
            entries.put(array.getKey(), Nd4j.toByteArray(array.getValue()));
        }
        entries.put(CONFIGURATION, Json.write(Objects.requireNonNull(configuration)));
        progress.formatVersion = Progress.FORMAT_VERSION;
        entries.put(PROGRESS, Json.write(progress));
        AtomicFile.write(file, partial -> new Archive(file.toString(), entries).write(Files.newOutputStream(partial)));
    }

    INDArray parameters() {
        return Objects.requireNonNull(arrays.get(PARAMETERS));
    }
}
