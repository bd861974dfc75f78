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
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.Json;
import org.psd4j.spi.AtomicFile;

/**
 * A run, frozen between two steps.
 *
 * @param arrays the network's parameters and, within a layer, its updater's state and its best parameters so far
 */
record Checkpoint(Progress progress, Map<String, INDArray> arrays) {
    static final String PARAMETERS = "parameters.bin";
    static final String UPDATER = "updater.bin";
    static final String BEST = "best.bin";

    private static final String PROGRESS = "progress.json";
    private static final String KIND = "psd4j checkpoint";

    static Checkpoint read(Path file) throws IOException {
        Archive archive;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            archive = Archive.read(in, file.toString(), KIND);
        }
        Progress progress =
                Json.read(archive.open(PROGRESS, KIND), Progress.class, Progress.FORMAT_VERSION, file.toString());
        Map<String, INDArray> arrays = new HashMap<>();
        for (String name : List.of(PARAMETERS, UPDATER, BEST)) {
            if (archive.entries().containsKey(name)) {
                arrays.put(name, Nd4j.read(archive.open(name, KIND)));
            }
        }
        return new Checkpoint(progress, arrays);
    }

    void write(Path file) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        for (Map.Entry<String, INDArray> array : arrays.entrySet()) {
            entries.put(array.getKey(), Nd4j.toByteArray(array.getValue()));
        }
        entries.put(PROGRESS, Json.write(progress));
        AtomicFile.write(file, partial -> new Archive(file.toString(), entries).write(Files.newOutputStream(partial)));
    }

    INDArray array(String name) {
        return Objects.requireNonNull(arrays.get(name), () -> "The checkpoint has no " + name + ".");
    }
}
