package org.psd4j.zoo.data.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.node.ObjectNode;
import org.psd4j.spi.AtomicFile;

/**
 * A safetensors file of real numbers: the length of a JSON header, the header, and each tensor's values in row order,
 * all little-endian.
 */
public final class Safetensors {
    private static final String METADATA = "__metadata__";
    /** The format's own limit. */
    private static final int LONGEST_HEADER = 100_000_000;

    private static final Map<String, DataType> TYPES =
            Map.of("F16", DataType.FLOAT16, "BF16", DataType.BFLOAT16, "F32", DataType.FLOAT, "F64", DataType.DOUBLE);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final JsonNode header;
    private final long dataStart;
    private final Set<String> asked = new HashSet<>();

    /** Reads the header, and checks that the tensors fill the rest of the file without a gap or an overlap. */
    public Safetensors(Path file) throws IOException {
        this.file = file;
        long size = Files.size(file);
        long length = size < Long.BYTES ? -1 : bytes(0, buffer(Long.BYTES)).getLong();
        if (length < 2 || length > LONGEST_HEADER) {
            throw refusal("is not a safetensors file. If it is a Git LFS pointer, fetch the weights themselves");
        }
        dataStart = Long.BYTES + length;
        if (dataStart > size) {
            throw refusal("is truncated: it ends inside its header");
        }
        try {
            header = JSON.readTree(bytes(Long.BYTES, buffer((int) length)).array());
        } catch (JsonProcessingException e) {
            throw new IOException(file + " is damaged: its header is not JSON.", e);
        }
        long end = 0;
        for (String name : names()) {
            if (offset(name, 0) != end || offset(name, 1) < end) {
                throw refusal("is damaged: " + name + " does not start where the data before it ends");
            }
            end = offset(name, 1);
        }
        if (size - dataStart != end) {
            throw refusal("is %s: its header describes %d bytes of values, but %d follow"
                    .formatted(size - dataStart < end ? "truncated" : "damaged", end, size - dataStart));
        }
    }

    /** Returns the names of the tensors that {@link #read} has not been asked for. */
    public List<String> unread() {
        return names().stream().filter(name -> !asked.contains(name)).toList();
    }

    /** Returns the tensors' names, in the order of their values. */
    public List<String> names() {
        List<String> names = new ArrayList<>();
        header.fieldNames().forEachRemaining(names::add);
        names.remove(METADATA);
        names.sort(Comparator.comparingLong(name -> offset(name, 0)));
        return names;
    }

    /** Reads a tensor as floats. It must have this shape, and finite values. */
    public INDArray read(String name, long... shape) throws IOException {
        asked.add(name);
        JsonNode entry = header.path(name);
        if (entry.isMissingNode()) {
            throw refusal("has no tensor " + name + "; it has " + names());
        }
        String found = entry.path("shape").toString().replace(",", ", ");
        if (!found.equals(Arrays.toString(shape))) {
            throw refusal(
                    "has %s of %s, but the configuration needs %s".formatted(name, found, Arrays.toString(shape)));
        }
        DataType type = TYPES.get(entry.path("dtype").asText());
        if (type == null) {
            throw refusal("has %s of type %s, but only F16, BF16, F32 and F64 can be read"
                    .formatted(name, entry.path("dtype")));
        }
        long length = offset(name, 1) - offset(name, 0);
        long count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        if (length % type.width() != 0 || length / type.width() != count) {
            throw refusal("is damaged: %s has %d bytes for %d values of %s"
                    .formatted(name, length, count, entry.path("dtype").asText()));
        }
        if (length > Integer.MAX_VALUE - Long.BYTES) {
            throw refusal("has %s of %d bytes, but a tensor must be under 2 GiB".formatted(name, length));
        }
        // ND4J's arrays have the machine's byte order, which is little-endian wherever it runs.
        INDArray stored = Nd4j.createUninitialized(type, shape, 'c');
        bytes(dataStart + offset(name, 0), stored.data().asNio());
        INDArray values = stored.castTo(DataType.FLOAT);
        boolean nan = values.isNaN().any();
        if (nan || values.isInfinite().any()) {
            throw refusal("has %s in %s".formatted(nan ? "NaN" : "infinity", name));
        }
        return values;
    }

    /** Writes the tensors as floats, whole or not at all. */
    public static void write(Path file, Map<String, INDArray> tensors) throws IOException {
        Map<String, INDArray> sorted = new TreeMap<>(tensors);
        ObjectNode header = JSON.createObjectNode();
        long end = 0;
        for (Map.Entry<String, INDArray> tensor : sorted.entrySet()) {
            long start = end;
            end += Float.BYTES * tensor.getValue().length();
            header.putObject(tensor.getKey())
                    .put("dtype", "F32")
                    .putPOJO("shape", tensor.getValue().shape())
                    .putPOJO("data_offsets", List.of(start, end));
        }
        // The padding aligns the values, for readers that map the file.
        String text = JSON.writeValueAsString(header);
        byte[] padded = (text + " ".repeat(Math.floorMod(-text.length(), Long.BYTES))).getBytes(StandardCharsets.UTF_8);
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial)) {
                out.write(buffer(Long.BYTES).putLong(padded.length).array());
                out.write(padded);
                for (INDArray tensor : sorted.values()) {
                    float[] values =
                            tensor.castTo(DataType.FLOAT).dup('c').data().asFloat();
                    ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(Float.BYTES, values.length));
                    bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(values);
                    out.write(bytes.array());
                }
            }
        });
    }

    /** Where a tensor's values start in the file, how many bytes they take, and what they are. */
    public record Tensor(long start, long bytes, String type, List<Long> shape) {}

    public Tensor tensor(String name) {
        List<Long> shape = new ArrayList<>();
        header.path(name).path("shape").forEach(size -> shape.add(size.asLong()));
        return new Tensor(
                dataStart + offset(name, 0),
                offset(name, 1) - offset(name, 0),
                header.path(name).path("dtype").asText(),
                shape);
    }

    private long offset(String name, int side) {
        return header.path(name).path("data_offsets").path(side).asLong(-1);
    }

    private ByteBuffer bytes(long from, ByteBuffer bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            IOUtils.readFully(channel.position(from), bytes);
            return bytes.flip();
        }
    }

    private static ByteBuffer buffer(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private IOException refusal(String complaint) {
        return new IOException(file + " " + complaint + ".");
    }
}
