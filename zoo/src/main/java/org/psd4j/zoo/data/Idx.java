package org.psd4j.zoo.data;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The IDX format of MNIST and Fashion-MNIST, plain or compressed with gzip. */
public final class Idx {
    static final Format FORMAT = new Format(
            "an IDX file",
            Set.of(Setting.LABELS, Setting.MISSING, Setting.MISSING_NUMBERS),
            (path, options) ->
                    String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT).matches(".*(idx|ubyte).*"),
            (path, options) -> samples(path, options.request()));

    private static final Map<Integer, NumberType> TYPES = Map.of(
            0x08,
            NumberType.U1,
            0x09,
            NumberType.I1,
            0x0B,
            NumberType.I2,
            0x0C,
            NumberType.I4,
            0x0D,
            NumberType.F4,
            0x0E,
            NumberType.F8);
    /** Deflate cannot shrink anything by more than this. */
    private static final int GREATEST_COMPRESSION = 1032;

    private Idx() {}

    /**
     * Opens an images file, with the labels file that has "labels-idx1" in place of its "images-idx3", if any.
     *
     * @return samples of [1, height, width], which the caller closes
     * @throws IOException if a file cannot be read or is damaged, or the two do not match
     */
    public static Samples open(Path images) throws IOException {
        return samples(images, Request.PLAIN);
    }

    /**
     * Opens a pair of classpath resources, as {@code Class.getResource} gives them.
     *
     * @return samples of [1, height, width], which the caller closes
     * @throws IOException if a resource cannot be read or is damaged, or the two do not match
     */
    public static Samples open(URL images, URL labels) throws IOException {
        return labelled(samples(read(images, images.toString(), false), Request.PLAIN), labels, labels.toString());
    }

    /** Does what {@link #open(Path)} does, and treats missing values as requested. */
    private static Samples samples(Path images, Request request) throws IOException {
        Samples samples = samples(read(images.toUri().toURL(), images.toString(), false), request);
        String name = images.getFileName().toString().replaceFirst("(?i)\\.gz$", "");
        String labels = name.replace("images", "labels").replace("idx3", "idx1");
        for (Path candidate : List.of(images.resolveSibling(labels), images.resolveSibling(labels + ".gz"))) {
            if (!labels.equals(name) && Files.exists(candidate)) {
                return labelled(samples, candidate.toUri().toURL(), candidate.toString());
            }
        }
        return samples;
    }

    private static Samples samples(ArrayFile array, Request request) throws IOException {
        return array.samples(array.numbered(), request);
    }

    private static Samples labelled(Samples images, URL location, String source) throws IOException {
        try (Samples labels = samples(read(location, source, true), Request.PLAIN)) {
            if (labels.size() != images.size()) {
                throw new IOException(
                        "%s should hold %d labels, but has %d.".formatted(source, images.size(), labels.size()));
            }
            return images.withLabels(Arrays.stream(labels.readAll().ravel().toIntVector())
                    .mapToObj(value -> Integer.toString(value).intern())
                    .toList());
        } catch (IOException | RuntimeException e) {
            images.close();
            throw e;
        }
    }

    private static ArrayFile read(URL location, String source, boolean labels) throws IOException {
        boolean compressed = source.toLowerCase(Locale.ROOT).endsWith(".gz");
        URLConnection connection = location.openConnection();
        try (InputStream raw = connection.getInputStream();
                DataInputStream in = new DataInputStream(compressed ? new GZIPInputStream(raw, 1 << 16) : raw)) {
            int magic = in.readInt();
            NumberType type = TYPES.get(magic >> 8);
            int rank = magic & 0xFF;
            if (type == null || rank == 0) {
                throw new IOException(source + " is not an IDX file.");
            }
            if (labels != (rank == 1)) {
                throw new IOException(source
                        + (labels
                                ? " should hold labels, but has " + rank + " dimensions."
                                : " holds labels. Give the images file beside it."));
            }
            long[] dimensions = new long[Math.max(2, rank)];
            for (int axis = 0; axis < dimensions.length; axis++) {
                dimensions[axis] = axis < rank ? Integer.toUnsignedLong(in.readInt()) : 1;
            }
            long atMost = connection.getContentLengthLong() * (compressed ? GREATEST_COMPRESSION : 1);
            ArrayFile.check(source, dimensions, type, atMost);
            SharedFile copy =
                    SharedFile.temporary(out -> ArrayFile.check(source, dimensions, type, in.transferTo(out)));
            return new ArrayFile(source, copy, 0, type, ByteOrder.BIG_ENDIAN, dimensions);
        } catch (EOFException | ZipException e) {
            throw new IOException(source + " is truncated or damaged.", e);
        }
    }
}
