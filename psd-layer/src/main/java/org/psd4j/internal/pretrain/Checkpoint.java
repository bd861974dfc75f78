package org.psd4j.internal.pretrain;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.ArchiveWriter;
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
        try (Archive archive = Archive.of(file, KIND)) {
            return read(archive);
        }
    }

    private static Checkpoint read(Archive archive) throws IOException {
        String file = archive.source();
        String json = archive.text(PROGRESS);
        Progress progress = Json.read(json, Progress.class, Progress.FORMAT_VERSION, file);
        boolean first = progress.formatVersion == 1;
        Optional<String> missing = Json.missingKeys(Json.tree(json), Json.tree(progress))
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
            arrays.put(name, archive.array(name));
        }
        return new Checkpoint(progress, first ? null : Json.tree(archive.text(CONFIGURATION)), arrays);
    }

    void write(Path file) throws IOException {
        progress.formatVersion = Progress.FORMAT_VERSION;
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial);
                    ArchiveWriter archive = new ArchiveWriter(out)) {
                for (Map.Entry<String, INDArray> array : arrays.entrySet()) {
                    archive.add(array.getKey(), array.getValue());
                }
                archive.add(CONFIGURATION, Json.write(Objects.requireNonNull(configuration)));
                archive.add(PROGRESS, Json.write(progress));
            }
        });
    }

    INDArray parameters() {
        return Objects.requireNonNull(arrays.get(PARAMETERS));
    }
}
