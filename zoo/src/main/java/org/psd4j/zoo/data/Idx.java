package org.psd4j.zoo.data;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.psd4j.spi.AtomicFile;

/** The IDX format of MNIST and Fashion-MNIST, plain or compressed with gzip. */
public final class Idx {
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

    /** Opens an images file, with the labels file that has "labels-idx1" in place of its "images-idx3", if any. */
    public static Samples open(Path images) throws IOException {
        Samples samples = read(images.toUri().toURL(), images.toString()).samples();
        String name = images.getFileName().toString().replaceFirst("(?i)\\.gz$", "");
        String labels = name.replace("images", "labels").replace("idx3", "idx1");
        for (Path candidate : List.of(images.resolveSibling(labels), images.resolveSibling(labels + ".gz"))) {
            if (!labels.equals(name) && Files.exists(candidate)) {
                return labelled(samples, read(candidate.toUri().toURL(), candidate.toString()));
            }
        }
        return samples;
    }

    /** Opens a pair of classpath resources, as {@code Class.getResource} gives them. */
    public static Samples open(URL images, URL labels) throws IOException {
        return labelled(read(images, images.toString()).samples(), read(labels, labels.toString()));
    }

    private record Array(ArrayFile file, long[] dimensions, boolean vector) {
        Samples samples() throws IOException {
            if (vector) {
                throw new IOException(file.source() + " holds labels. Give the images file beside it.");
            }
            return rows();
        }

        Samples rows() {
            return file.samples(dimensions, Annotations.numbered((int) dimensions[0]));
        }
    }

    private static Samples labelled(Samples images, Array labels) throws IOException {
        if (!labels.vector() || labels.dimensions()[0] != images.size()) {
            throw new IOException("%s should hold %d labels, but has the shape %s."
                    .formatted(labels.file().source(), images.size(), Arrays.toString(labels.dimensions())));
        }
        int[] values = labels.rows().readAll().reshape(images.size()).toIntVector();
        return images.withLabels(Arrays.stream(values)
                .mapToObj(value -> Integer.toString(value).intern())
                .toList());
    }

    private static Array read(URL location, String source) throws IOException {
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
            long[] dimensions = new long[Math.max(2, rank)];
            for (int axis = 0; axis < dimensions.length; axis++) {
                dimensions[axis] = axis < rank ? Integer.toUnsignedLong(in.readInt()) : 1;
            }
            long atMost = connection.getContentLengthLong() * (compressed ? GREATEST_COMPRESSION : 1);
            int width = ArrayFile.checkedWidth(source, dimensions, type, atMost);
            FileChannel rows = AtomicFile.scratch();
            ArrayFile.checkedWidth(source, dimensions, type, in.transferTo(Channels.newOutputStream(rows)));
            return new Array(new ArrayFile(source, rows, 0, type, ByteOrder.BIG_ENDIAN, width), dimensions, rank == 1);
        } catch (EOFException | ZipException e) {
            throw new IOException(source + " is truncated or damaged.", e);
        }
    }
}
