package org.psd4j.internal.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    /** Parses JSON that this library or DL4J has just written. */
    public static JsonNode tree(String json) {
        try {
            return MAPPER.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** The keys, at any depth, that {@code whole} has and {@code found} lacks. */
    public static Stream<String> missingKeys(JsonNode found, JsonNode whole) {
        return keys(whole).stream()
                .flatMap(key -> child(found, key).isMissingNode()
                        ? Stream.of(key)
                        : missingKeys(child(found, key), child(whole, key)));
    }

    /** Describes the first place where two trees differ, as in "stride: 1 then, 2 now". */
    public static Optional<String> difference(JsonNode then, JsonNode now) {
        if (then.equals(now)) {
            return Optional.empty();
        }
        return Stream.concat(keys(then).stream(), keys(now).stream())
                .filter(key -> then.isContainerNode()
                        && now.isContainerNode()
                        && !then.path(0).isValueNode())
                .flatMap(
                        key -> difference(child(then, key), child(now, key))
                                .map(inner -> inner.startsWith(":") ? key + inner : inner)
                                .stream())
                .findFirst()
                .or(() -> Optional.of(": %s then, %s now".formatted(brief(then), brief(now))));
    }

    private static String brief(JsonNode value) {
        return value.isMissingNode() || value.isNull() ? "none" : value.isObject() ? "given" : value.toString();
    }

    /** An object's keys, or an array's indices. */
    private static List<String> keys(JsonNode node) {
        List<String> keys = new ArrayList<>();
        node.fieldNames().forEachRemaining(keys::add);
        return node.isArray()
                ? IntStream.range(0, node.size()).mapToObj(Integer::toString).toList()
                : keys;
    }

    private static JsonNode child(JsonNode node, String key) {
        return node.at("/" + key.replace("~", "~0").replace("/", "~1"));
    }

    /** Reads an object whose {@code formatVersion} must be one that this release knows. */
    public static <T> T read(String json, Class<T> type, int newestVersion, String source) throws IOException {
        try {
            JsonNode tree = MAPPER.readTree(json);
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
