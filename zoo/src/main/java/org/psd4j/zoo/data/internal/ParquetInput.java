package org.psd4j.zoo.data.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file, or a folder of parts as Spark writes it, a row at a time. It holds one row group in memory. */
public final class ParquetInput implements Closeable {

    private final Path path;
    private final Iterator<Path> parts;
    private final MessageType schema;
    private ParquetFileReader file;
    private List<ColumnDescriptor> chosen = List.of();
    private List<ColumnReader> readers = List.of();
    private long rowsLeftInGroup;

    /** What a column holds in each row. */
    public enum Kind {
        VALUE,
        NUMBERS,
        OTHER
    }

    /** A leaf of the schema. One inside a struct is named by its path, with dots. */
    public record Column(String name, Kind kind, int index) {}

    /**
     * A row of the chosen columns.
     *
     * @param cells the single values as text, where null is empty
     * @param numbers the list of numbers, where null is NaN
     */
    public record Row(List<String> cells, double[] numbers) {}

    public ParquetInput(Path path) throws IOException {
        this.path = path;
        parts = ParquetFiles.partsOf(path).iterator();
        file = open(parts.next());
        schema = file.getFileMetaData().getSchema();
    }

    private static ParquetFileReader open(Path part) throws IOException {
        try {
            return new ParquetFileReader(
                    new LocalInputFile(part),
                    ParquetReadOptions.builder(new PlainParquetConfiguration())
                            .withCodecFactory(new ParquetCodecs())
                            .usePageChecksumVerification()
                            .build());
        } catch (IOException | RuntimeException e) {
            throw new IOException(part + " cannot be opened, is truncated, or is not a Parquet file.", e);
        }
    }

    public List<Column> columns() {
        return IntStream.range(0, schema.getColumns().size())
                .mapToObj(index -> {
                    ColumnDescriptor leaf = schema.getColumns().get(index);
                    PrimitiveType type = leaf.getPrimitiveType();
                    boolean plainNumber = type.getLogicalTypeAnnotation()
                                    instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation
                            || (Set.of(
                                                    PrimitiveTypeName.FLOAT,
                                                    PrimitiveTypeName.DOUBLE,
                                                    PrimitiveTypeName.INT32,
                                                    PrimitiveTypeName.INT64)
                                            .contains(type.getPrimitiveTypeName())
                                    && (type.getLogicalTypeAnnotation() == null
                                            || type.getLogicalTypeAnnotation()
                                                    instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation));
                    Kind kind = leaf.getMaxRepetitionLevel() == 0
                            ? Kind.VALUE
                            : leaf.getMaxRepetitionLevel() == 1 && plainNumber ? Kind.NUMBERS : Kind.OTHER;
                    return new Column(
                            String.join(".", leaf.getPath()).replaceAll("\\.(list\\.(element|item)|array)", ""),
                            kind,
                            index);
                })
                .toList();
    }

    /** Says which columns to read, of which at most one is a list. Call it before the first row. */
    public void choose(List<Column> columns) {
        chosen = columns.stream()
                .map(column -> schema.getColumns().get(column.index()))
                .toList();
    }

    /** Returns null at the end. */
    public @Nullable Row next() throws IOException {
        try {
            while (rowsLeftInGroup == 0) {
                if (!startGroup()) {
                    return null;
                }
            }
            rowsLeftInGroup--;
            List<String> cells = new ArrayList<>();
            DoubleStream.Builder numbers = DoubleStream.builder();
            for (ColumnReader reader : readers) {
                boolean list = reader.getDescriptor().getMaxRepetitionLevel() > 0;
                do {
                    boolean present = reader.getCurrentDefinitionLevel()
                            == reader.getDescriptor().getMaxDefinitionLevel();
                    if (list) {
                        numbers.add(present ? number(reader) : Double.NaN);
                    } else {
                        cells.add(present ? text(reader) : "");
                    }
                    reader.consume();
                } while (list && reader.getCurrentRepetitionLevel() > 0);
            }
            return new Row(cells, numbers.build().toArray());
        } catch (RuntimeException e) {
            throw new IOException(
                    "%s cannot be read: %s."
                            .formatted(path, ExceptionUtils.getRootCause(e).getMessage()),
                    e);
        }
    }

    private boolean startGroup() throws IOException {
        file.setRequestedSchema(chosen);
        PageReadStore group = file.readNextRowGroup();
        if (group != null) {
            ColumnReadStoreImpl store = new ColumnReadStoreImpl(
                    group,
                    new DummyRecordConverter(schema).getRootConverter(),
                    schema,
                    file.getFileMetaData().getCreatedBy());
            readers = chosen.stream().map(store::getColumnReader).toList();
            rowsLeftInGroup = group.getRowCount();
        } else if (parts.hasNext()) {
            file.close();
            Path part = parts.next();
            file = open(part);
            if (!file.getFileMetaData().getSchema().getFields().equals(schema.getFields())) {
                throw new IOException(part + " has other columns than the first part.");
            }
        } else {
            return false;
        }
        return true;
    }

    private static double number(ColumnReader reader) {
        return switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
            case FLOAT -> reader.getFloat();
            case DOUBLE -> reader.getDouble();
            default -> Double.parseDouble(text(reader));
        };
    }

    /** The type's own spelling covers times, decimals and unsigned numbers. */
    private static String text(ColumnReader reader) {
        PrimitiveType type = reader.getDescriptor().getPrimitiveType();
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> Boolean.toString(reader.getBoolean());
            case INT32 -> type.stringifier().stringify(reader.getInteger());
            case INT64 -> type.stringifier().stringify(reader.getLong());
            case FLOAT -> Float.toString(reader.getFloat());
            case DOUBLE -> Double.toString(reader.getDouble());
            case BINARY, FIXED_LEN_BYTE_ARRAY -> type.stringifier().stringify(reader.getBinary());
            case INT96 -> {
                // Spark's times are nanoseconds of the day, and then the Julian day.
                NanoTime time = NanoTime.fromBinary(reader.getBinary());
                yield LocalDate.EPOCH
                        .with(JulianFields.JULIAN_DAY, time.getJulianDay())
                        .atStartOfDay()
                        .plusNanos(time.getTimeOfDayNanos())
                        .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
