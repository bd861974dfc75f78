package org.psd4j.model;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.ArchiveWriter;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.layer.Network;

/** The zip that {@code ModelSerializer} writes, with one more entry. */
record ModelFile(Model network, Manifest manifest) {
    static final String MANIFEST = "psd4j.json";
    static final String KIND = "psd4j model";

    /** Reads DL4J's two entries directly, since {@code ModelSerializer} would deserialise Java objects from others. */
    static ModelFile read(Archive archive) throws IOException {
        String source = archive.source();
        Manifest manifest = Json.read(archive.text(MANIFEST), Manifest.class, Manifest.NEWEST_VERSION, source);
        return new ModelFile(network(archive), manifest);
    }

    /** Reads a network of either kind. Only a graph's configuration has vertices. */
    static Model network(Archive archive) throws IOException {
        String json = archive.text(ModelSerializer.CONFIGURATION_JSON);
        try {
            boolean graph = NeuralNetConfiguration.mapper().readTree(json).has("vertices");
            return Network.restore(graph, json, archive.array(ModelSerializer.COEFFICIENTS_BIN))
                    .model();
        } catch (JsonProcessingException | RuntimeException e) {
            throw new IOException(
                    archive.source()
                            + " is damaged, or has a layer that is not on the classpath: its network cannot be read.",
                    e);
        }
    }

    /** Writes DL4J's two entries directly, since {@code ModelSerializer} ends its zip file before ours can be added. */
    void write(OutputStream out) throws IOException {
        try (ArchiveWriter archive = new ArchiveWriter(out)) {
            String json = Network.of(network).configuration();
            archive.add(ModelSerializer.CONFIGURATION_JSON, json.getBytes(StandardCharsets.UTF_8));
            archive.add(ModelSerializer.COEFFICIENTS_BIN, network.params());
            archive.add(MANIFEST, Json.write(manifest));
        }
    }
}
