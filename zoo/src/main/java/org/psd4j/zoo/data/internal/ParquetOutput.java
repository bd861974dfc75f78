package org.psd4j.zoo.data.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Writes a Parquet file a row at a time. The first row's cells set the columns' types: text, a whole number, an {@code
 * OptionalInt}, any other number, or an array of floats or doubles.
 */
public final class ParquetOutput implements Closeable {

    private static final long ROW_GROUP_BYTES = 32 << 20;

    private final Path file;
    private final List<String> names;
    private MessageType schema = new MessageType("empty");
    private @Nullable ParquetWriter<Group> writer;

    public ParquetOutput(Path file, List<String> names) {
        this.file = file;
        this.names = names;
    }

    public void write(List<?> cells) throws IOException {
        if (writer == null) {
            schema = new MessageType(
                    "psd4j",
                    IntStream.range(0, names.size())
                            .mapToObj(column -> typeOf(cells.get(column), names.get(column)))
                            .toList());
            writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                    .withConf(new PlainParquetConfiguration())
                    .withType(schema)
                    .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                    .withRowGroupSize(ROW_GROUP_BYTES)
                    .withCodecFactory(new ParquetCodecs())
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .build();
        }
        Group row = new SimpleGroup(schema);
        for (int column = 0; column < cells.size(); column++) {
            add(row, column, cells.get(column));
        }
        writer.write(row);
    }

    private static Type typeOf(Object cell, String name) {
        if (cell instanceof float[] || cell instanceof double[]) {
            return Types.requiredList()
                    .requiredElement(cell instanceof float[] ? PrimitiveTypeName.FLOAT : PrimitiveTypeName.DOUBLE)
                    .named(name);
        }
        if (cell instanceof Integer || cell instanceof OptionalInt) {
            return Types.optional(PrimitiveTypeName.INT32).named(name);
        }
        return cell instanceof Number
                ? Types.required(PrimitiveTypeName.DOUBLE).named(name)
                : Types.required(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .named(name);
    }

    private static void add(Group row, int column, Object cell) {
        if (cell instanceof float[] values) {
            Group list = row.addGroup(column);
            IntStream.range(0, values.length).forEach(at -> list.addGroup(0).add(0, values[at]));
        } else if (cell instanceof double[] values) {
            Group list = row.addGroup(column);
            Arrays.stream(values).forEach(value -> list.addGroup(0).add(0, value));
        } else if (cell instanceof OptionalInt number) {
            number.ifPresent(value -> row.add(column, value));
        } else if (cell instanceof Integer number) {
            row.add(column, number.intValue());
        } else if (cell instanceof Number number) {
            row.add(column, number.doubleValue());
        } else {
            row.add(column, cell.toString());
        }
    }

    @Override
    public void close() throws IOException {
        if (writer != null) {
            writer.close();
        }
    }
}
