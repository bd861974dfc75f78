package org.psd4j.zoo.job;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.SparseCodes;
import org.psd4j.zoo.data.Samples;

/** A file that takes a matrix row by row. It is whole once {@link #finish} has returned. */
interface RowWriter extends Closeable {

    void write(int row, float[] values) throws IOException;

    /** Writes the row at a place among some codes. */
    default void write(int row, SparseCodes codes, int place) throws IOException {
        write(row, codes.toDense(place));
    }

    /** Rounds the values to float, unless the writer was opened for DOUBLE and its format can hold that. */
    default void write(int row, double[] values) throws IOException {
        write(row, ArrayUtil.toFloats(values));
    }

    default void finish() throws IOException {}

    /** Opens a writer once the columns are known. */
    interface Format {
        RowWriter open(Path file, Samples data, List<String> names, DataType type) throws IOException;
    }

    /** Chooses by the extension. */
    static Format formatOf(Path file) {
        return switch (FilenameUtils.getExtension(file.toString()).toLowerCase(Locale.ROOT)) {
            case "npy" -> RowWriter::npy;
            case "csv" -> RowWriter::csv;
            case "parquet", "pq" -> RowWriter::parquet;
            case "npz" -> (path, data, names, type) -> new SparseWriter(path, data.size(), names.size());
            default -> throw new IllegalArgumentException(file + " must end in .npy, .csv or .npz, or in .parquet.");
        };
    }

    private static RowWriter npy(Path file, Samples data, List<String> names, DataType type) throws IOException {
        OutputStream out = new BufferedOutputStream(Files.newOutputStream(file));
        out.write(Npy.header("<f" + type.width(), data.size(), names.size()));
        return new RowWriter() {
            @Override
            public void write(int row, float[] values) throws IOException {
                out.write(Npy.bytes(values));
            }

            @Override
            public void write(int row, double[] values) throws IOException {
                out.write(type == DataType.DOUBLE ? Npy.bytes(values) : Npy.bytes(ArrayUtil.toFloats(values)));
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    /** The values are one list column. */
    private static RowWriter parquet(Path file, Samples data, List<String> names, DataType type) throws IOException {
        ResultParquet parquet = new ResultParquet(file);
        Results rows = parquet.open(data.idNames(), List.of("vector"));
        return new RowWriter() {
            @Override
            public void write(int row, float[] values) {
                rows.write(data.id(row), List.of(values));
            }

            @Override
            public void write(int row, double[] values) {
                rows.write(data.id(row), List.of(type == DataType.DOUBLE ? values : ArrayUtil.toFloats(values)));
            }

            @Override
            public void close() throws IOException {
                parquet.close();
            }
        };
    }

    private static RowWriter csv(Path file, Samples data, List<String> names, DataType type) throws IOException {
        Writer out = Files.newBufferedWriter(file);
        ResultCsv csv = new ResultCsv(out, data.idNames(), names);
        return new RowWriter() {
            @Override
            public void write(int row, float[] values) {
                csv.write(data.id(row), Arrays.asList(ArrayUtils.toObject(values)));
            }

            @Override
            public void write(int row, double[] values) {
                if (type == DataType.DOUBLE) {
                    csv.write(data.id(row), Arrays.asList(ArrayUtils.toObject(values)));
                } else {
                    write(row, ArrayUtil.toFloats(values));
                }
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }
}
