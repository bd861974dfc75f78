package org.psd4j.zoo.export;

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
import org.apache.commons.lang3.EnumUtils;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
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
final class Safetensors {
    private static final String METADATA = "__metadata__";
    /** The format's own limit. */
    private static final int LONGEST_HEADER = 100_000_000;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final JsonNode header;
    private final long dataStart;
    private final Set<String> asked = new HashSet<>();

    private enum Type {
        F16(2),
        BF16(2),
        F32(4),
        F64(8);

        private final int bytes;

        Type(int bytes) {
            this.bytes = bytes;
        }

        float next(ByteBuffer in) {
            return switch (this) {
                case F16 -> HalfIndexer.toFloat(in.getShort());
                case BF16 -> Bfloat16Indexer.toFloat(in.getShort());
                case F32 -> in.getFloat();
                case F64 -> (float) in.getDouble();
            };
        }
    }

    /** Reads the header, and checks that the tensors fill the rest of the file without a gap or an overlap. */
    Safetensors(Path file) throws IOException {
        this.file = file;
        long size = Files.size(file);
        long length = size < Long.BYTES ? -1 : bytes(0, Long.BYTES).getLong();
        if (length < 2 || length > LONGEST_HEADER) {
            throw refusal("is not a safetensors file. If it is a Git LFS pointer, fetch the weights themselves");
        }
        dataStart = Long.BYTES + length;
        if (dataStart > size) {
            throw refusal("is truncated: it ends inside its header");
        }
        try {
            header = JSON.readTree(bytes(Long.BYTES, (int) length).array());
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
    List<String> unread() {
        return names().stream().filter(name -> !asked.contains(name)).toList();
    }

    /** Returns the tensors' names, in the order of their values. */
    private List<String> names() {
        List<String> names = new ArrayList<>();
        header.fieldNames().forEachRemaining(names::add);
        names.remove(METADATA);
        names.sort(Comparator.comparingLong(name -> offset(name, 0)));
        return names;
    }

    /** Reads a tensor as floats. It must have this shape, and finite values. */
    INDArray read(String name, long... shape) throws IOException {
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
        Type type = EnumUtils.getEnum(Type.class, entry.path("dtype").asText());
        if (type == null) {
            throw refusal("has %s of type %s, but only %s can be read"
                    .formatted(name, entry.path("dtype"), Arrays.toString(Type.values())));
        }
        long length = offset(name, 1) - offset(name, 0);
        long count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        if (length % type.bytes != 0 || length / type.bytes != count) {
            throw refusal("is damaged: %s has %d bytes for %d values of %s".formatted(name, length, count, type));
        }
        if (length > Integer.MAX_VALUE - Long.BYTES) {
            throw refusal("has %s of %d bytes, but a tensor must be under 2 GiB".formatted(name, length));
        }
        ByteBuffer in = bytes(dataStart + offset(name, 0), (int) length);
        float[] values = new float[(int) count];
        for (int i = 0; i < values.length; i++) {
            values[i] = type.next(in);
            if (!Float.isFinite(values[i])) {
                throw refusal("has " + values[i] + " in " + name);
            }
        }
        return Nd4j.createFromArray(values).reshape(shape);
    }

    /** Writes the tensors as floats, whole or not at all. */
    static void write(Path file, Map<String, INDArray> tensors) throws IOException {
        Map<String, INDArray> sorted = new TreeMap<>(tensors);
        ObjectNode header = JSON.createObjectNode();
        long end = 0;
        for (Map.Entry<String, INDArray> tensor : sorted.entrySet()) {
            long start = end;
            end += Float.BYTES * tensor.getValue().length();
            header.putObject(tensor.getKey())
                    .put("dtype", Type.F32.name())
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
                    byte[] bytes = new byte[Math.multiplyExact(Float.BYTES, values.length)];
                    ByteBuffer.wrap(bytes)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .asFloatBuffer()
                            .put(values);
                    out.write(bytes);
                }
            }
        });
    }

    private long offset(String name, int side) {
        return header.path(name).path("data_offsets").path(side).asLong(-1);
    }

    private ByteBuffer bytes(long from, int length) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer bytes = buffer(length);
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
