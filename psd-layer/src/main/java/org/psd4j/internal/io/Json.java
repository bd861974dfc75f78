package org.psd4j.internal.io;

import java.io.IOException;
import java.io.InputStream;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect;
import org.nd4j.shade.jackson.annotation.PropertyAccessor;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.SerializationFeature;

/** The JSON of model files and checkpoints. Its keys are the names of fields and record components. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .enable(SerializationFeature.INDENT_OUTPUT);

    private Json() {}

    public static byte[] write(Object value) throws IOException {
        return MAPPER.writeValueAsBytes(value);
    }

    /** Reads an object whose {@code formatVersion} must be one that this release knows. */
    public static <T> T read(InputStream in, Class<T> type, int newestVersion, String source) throws IOException {
        try {
            JsonNode tree = MAPPER.readTree(in);
            int version = tree.path("formatVersion").asInt();
            if (version > newestVersion) {
                throw new IOException("%s has format version %d, and this psd4j reads up to %d. Upgrade psd4j."
                        .formatted(source, version, newestVersion));
            }
            if (version < 1) {
                throw new IOException(source + " is damaged: it gives no format version.");
            }
            return MAPPER.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            throw new IOException(
                    source + " is damaged: "
                            + e.getOriginalMessage().lines().findFirst().orElse(""),
                    e);
        }
    }
}
