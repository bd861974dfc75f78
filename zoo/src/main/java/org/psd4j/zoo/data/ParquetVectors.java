package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.psd4j.zoo.data.internal.ParquetFiles;
import org.psd4j.zoo.data.internal.ParquetInput;
import org.psd4j.zoo.data.internal.ParquetInput.Column;

/**
 * Parquet with a list of numbers in each row, such as an embedding. Its other columns serve as a file of labels would.
 */
final class ParquetVectors {

    static final Format FORMAT = new Format(
            "Parquet with a column of vectors",
            EnumSet.of(
                    Setting.VECTOR_COLUMN,
                    Setting.LABELS,
                    Setting.LABEL_COLUMN,
                    Setting.ID_COLUMNS,
                    Setting.IGNORE_COLUMNS,
                    Setting.GROUP_COLUMN,
                    Setting.MISSING,
                    Setting.MISSING_NUMBERS,
                    Setting.SIGNALS),
            ParquetVectors::opens,
            (path, options) -> new ParquetVectors(path, options).read());

    private final Path file;
    private final Options options;
    private final Request request;
    private final List<List<String>> cells = new ArrayList<>();
    private int width;

    private ParquetVectors(Path file, Options options) {
        this.file = file;
        this.options = options;
        request = options.request();
    }

    /** A model of a table reads the table, whatever lists lie beside it. */
    private static boolean opens(Path path, Options options) throws IOException {
        if (options.request().trainedColumns() != null || !ParquetFiles.isParquet(path)) {
            return false;
        }
        ParquetFiles.requireLibrary();
        try (ParquetInput input = new ParquetInput(path)) {
            return options.vectorColumn() != null || !lists(input, options).isEmpty();
        }
    }

    private static List<Column> lists(ParquetInput input, Options options) {
        return input.columns().stream()
                .filter(column -> column.kind() == ParquetInput.Kind.NUMBERS
                        && !options.request().ignored().contains(column.name()))
                .toList();
    }

    private Samples read() throws IOException {
        try (ParquetInput input = new ParquetInput(file)) {
            List<Column> lists = lists(input, options);
            Column vectors = lists.get(
                    options.vectorAmong(lists.stream().map(Column::name).toList(), file));
            List<Column> others = ParquetRows.singleValues(input, file, request);
            input.choose(Stream.concat(others.stream(), Stream.of(vectors)).toList());
            SharedFile copy = SharedFile.temporary(out -> copy(input, out));
            try {
                ArrayFile array =
                        new ArrayFile(file.toString(), copy, 0, NumberType.F4, ByteOrder.nativeOrder(), new long[] {
                            cells.size(), width
                        });
                Annotations annotations = annotated(
                        array.numbered(), others.stream().map(Column::name).toList(), input.columns());
                return array.samples(options).annotated(annotations);
            } catch (IOException e) {
                copy.close();
                throw e;
            }
        }
    }

    /** A null list is a row of missing values. Those before the first vector wait until its length is known. */
    private void copy(ParquetInput input, OutputStream out) throws IOException {
        Progress progress = options.parsing("rows", file);
        int written = 0;
        for (ParquetInput.Row row = input.next(); row != null; row = input.next()) {
            cells.add(row.cells());
            double[] numbers = row.numbers();
            boolean absent = numbers.length == 1 && Double.isNaN(numbers[0]);
            width = width == 0 && !absent ? numbers.length : width;
            if (!absent && numbers.length != width) {
                throw new IOException("%s, row %d has a vector of %d values, but earlier ones have %d."
                        .formatted(file, cells.size(), numbers.length, width));
            }
            for (; width > 0 && written < cells.size(); written++) {
                ByteBuffer bytes = ByteBuffer.allocate(width * Float.BYTES).order(ByteOrder.nativeOrder());
                for (int at = 0; at < width; at++) {
                    bytes.putFloat(absent || written < cells.size() - 1 ? Float.NaN : (float) numbers[at]);
                }
                out.write(bytes.array());
            }
            progress.reached(cells.size());
        }
        if (width == 0) {
            throw new IOException(file + " has no vectors: it has no rows, or they are all null.");
        }
    }

    private Annotations annotated(Annotations numbered, List<String> names, List<Column> all) throws IOException {
        if (options.labelled()) {
            return numbered; // the settings about columns are those of the file of labels
        }
        int label = request.label() == null ? TableLayout.indexOf(names, "label") : find(names, request.label());
        Set<Integer> hidden = new HashSet<>(Set.of(label));
        for (String name : request.ignored()) {
            if (all.stream()
                    .noneMatch(column -> column.name().equals(name) && column.kind() != ParquetInput.Kind.VALUE)) {
                hidden.add(find(names, name));
            }
        }
        List<Integer> ids = new ArrayList<>();
        for (String name : options.group() == null || request.ids().isEmpty()
                ? request.ids()
                : request.withId(options.group()).ids()) {
            ids.add(find(names, name));
        }
        boolean chosen = !ids.isEmpty();
        IntStream.range(0, chosen ? 0 : names.size())
                .filter(column -> !hidden.contains(column))
                .forEach(ids::add);
        BiFunction<String, List<String>, List<String>> picked = (number, row) -> Stream.concat(
                        Stream.of(number).limit(chosen ? 0 : 1), ids.stream().map(row::get))
                .toList();
        Annotations result = numbered.withIds(
                picked.apply("row", names), row -> picked.apply(Integer.toString(row + 1), cells.get(row)));
        if (label >= 0) {
            Labels labels = new Labels(request);
            cells.forEach(row -> labels.add(ParquetRows.row(0, row), label));
            result = result.withLabels(labels.finish(file, names.get(label))::get);
        }
        return options.group() == null ? result : result.groupedBy(result.idColumn(options.group(), file));
    }

    private int find(List<String> names, String column) throws IOException {
        int place = TableLayout.indexOf(names, column);
        if (place < 0) {
            throw new IOException("%s has no column \"%s\"; beside its lists it has %s."
                    .formatted(file, column, TableLayout.listed(names)));
        }
        return place;
    }
}
