package org.psd4j.zoo.job;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;
import org.nd4j.shade.guava.primitives.Floats;
import org.psd4j.zoo.data.Samples;

/** A file that takes a matrix row by row. It is whole once {@link #finish} has returned. */
interface RowWriter extends Closeable {

    void write(int row, float[] values) throws IOException;

    default void finish() throws IOException {}

    /** Opens a writer once the width is known. */
    interface Format {
        RowWriter open(Path file, Samples data, int width) throws IOException;
    }

    /** Chooses by the extension. */
    static Format formatOf(Path file) {
        return switch (FilenameUtils.getExtension(file.toString()).toLowerCase(Locale.ROOT)) {
            case "npy" -> RowWriter::npy;
            case "csv" -> RowWriter::csv;
            case "npz" -> (path, data, width) -> new SparseWriter(path, data.size(), width);
            default -> throw new IllegalArgumentException(file + " must end in .npy, .csv or .npz.");
        };
    }

    private static RowWriter npy(Path file, Samples data, int width) throws IOException {
        OutputStream out = new BufferedOutputStream(Files.newOutputStream(file));
        out.write(Npy.header("<f4", data.size(), width));
        return new RowWriter() {
            @Override
            public void write(int row, float[] values) throws IOException {
                out.write(Npy.bytes(values));
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    private static RowWriter csv(Path file, Samples data, int width) throws IOException {
        Writer out = Files.newBufferedWriter(file);
        ResultCsv csv = new ResultCsv(
                out,
                data,
                IntStream.range(0, width).mapToObj(column -> "f" + column).toList());
        return new RowWriter() {
            @Override
            public void write(int row, float[] values) {
                csv.write(row, Floats.asList(values));
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }
}
