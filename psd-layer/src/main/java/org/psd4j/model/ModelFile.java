package org.psd4j.model;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.io.Archive;
import org.psd4j.internal.io.Json;
import org.psd4j.internal.layer.Network;

/** The zip that {@code ModelSerializer} writes, with one more entry. */
record ModelFile(Model network, Manifest manifest) {
    private static final String MANIFEST = "psd4j.json";
    private static final String KIND = "psd4j model";

    /** Reads DL4J's two entries directly, since {@code ModelSerializer} would deserialise Java objects from others. */
    static ModelFile read(InputStream in, String source) throws IOException {
        Archive archive = Archive.read(in, source, KIND);
        Manifest manifest = Json.read(archive.open(MANIFEST, KIND), Manifest.class, Manifest.NEWEST_VERSION, source);
        String json = new String(
                archive.open(ModelSerializer.CONFIGURATION_JSON, KIND).readAllBytes(), StandardCharsets.UTF_8);
        try {
            INDArray parameters = Nd4j.read(archive.open(ModelSerializer.COEFFICIENTS_BIN, KIND));
            return new ModelFile(
                    Network.restore(manifest.graph(), json, parameters).model(), manifest);
        } catch (RuntimeException e) {
            throw new IOException(
                    source + " is damaged, or has a layer that is not on the classpath: its network cannot be read.",
                    e);
        }
    }

    void write(OutputStream out) throws IOException {
        ByteArrayOutputStream stock = new ByteArrayOutputStream();
        ModelSerializer.writeModel(network, stock, false);
        Archive archive = Archive.read(new ByteArrayInputStream(stock.toByteArray()), "The network", KIND);
        archive.entries().put(MANIFEST, Json.write(manifest));
        archive.write(out);
    }
}
