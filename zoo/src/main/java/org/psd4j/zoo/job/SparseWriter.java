package org.psd4j.zoo.job;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.psd4j.SparseCodes;
import org.psd4j.spi.AtomicFile;

/** A CSR matrix as {@code scipy.sparse.save_npz} writes it. Headers need the final count, so rows wait on disk. */
final class SparseWriter implements RowWriter {
    private final Path file;
    private final int width;
    private final long[] rowStarts;
    private final FileChannel values = AtomicFile.scratch();
    private final FileChannel columns = AtomicFile.scratch();

    SparseWriter(Path file, int rows, int width) throws IOException {
        this.file = file;
        this.width = width;
        this.rowStarts = new long[rows + 1];
    }

    @Override
    public void write(int row, float[] dense) throws IOException {
        int[] used =
                IntStream.range(0, width).filter(column -> dense[column] != 0).toArray();
        float[] entries = new float[used.length];
        for (int i = 0; i < used.length; i++) {
            entries[i] = dense[used[i]];
        }
        write(row, used, entries);
    }

    @Override
    public void write(int row, SparseCodes codes, int place) throws IOException {
        write(row, codes.indices(place), codes.values(place));
    }

    private void write(int row, int[] used, float[] entries) throws IOException {
        Channels.newOutputStream(values).write(Npy.bytes(entries));
        Channels.newOutputStream(columns).write(Npy.bytes(used));
        rowStarts[row + 1] = rowStarts[row] + used.length;
    }

    @Override
    public void finish() throws IOException {
        int rows = rowStarts.length - 1;
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            zip.setLevel(Deflater.BEST_SPEED);
            start(zip, "format", "|S3").write("csr".getBytes(StandardCharsets.US_ASCII));
            start(zip, "shape", "<i8", 2).write(Npy.bytes(rows, width));
            start(zip, "indptr", "<i8", rowStarts.length).write(Npy.bytes(rowStarts));
            Channels.newInputStream(columns.position(0)).transferTo(start(zip, "indices", "<i4", rowStarts[rows]));
            Channels.newInputStream(values.position(0)).transferTo(start(zip, "data", "<f4", rowStarts[rows]));
        }
    }

    @Override
    public void close() throws IOException {
        try (values) {
            columns.close();
        }
    }

    private static OutputStream start(ZipOutputStream zip, String name, String type, long... shape) throws IOException {
        zip.putNextEntry(new ZipEntry(name + ".npy"));
        zip.write(Npy.header(type, shape));
        return zip;
    }
}
