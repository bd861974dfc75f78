package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.zoo.data.TableRecords.Row;
import org.psd4j.zoo.data.internal.ParquetFiles;
import org.psd4j.zoo.data.internal.ParquetInput;
import org.psd4j.zoo.data.internal.ParquetInput.Column;

/** A Parquet file's single values as the rows of a table. The names come first, as line 0, so that row n is line n. */
final class ParquetRows implements TableRows {

    private static final int HEAD_ROWS = 30;

    /** pandas saves an index without a name so. In a CSV file it comes first, under an empty name. */
    private static final String UNNAMED_INDEX = "__index_level_0__";

    private final ParquetInput input;
    private final List<Row> head = new ArrayList<>();

    /** The lists that the user said to ignore. They stay as empty columns, so that their names are found. */
    private final List<String> ignoredLists;

    private long line;

    ParquetRows(Path file, Request request) throws IOException {
        ParquetFiles.requireLibrary();
        input = new ParquetInput(file);
        ignoredLists = input.columns().stream()
                .filter(column -> column.kind() != ParquetInput.Kind.VALUE)
                .map(Column::name)
                .filter(request.ignored()::contains)
                .toList();
        try {
            List<Column> columns = singleValues(input, file, request).stream()
                    .sorted(Comparator.comparing(column -> !column.name().equals(UNNAMED_INDEX)))
                    .toList();
            if (columns.isEmpty() || Boolean.FALSE.equals(request.header())) {
                throw new IOException(file
                        + (columns.isEmpty()
                                ? " has no column of single values."
                                : " names its columns, so `header(false)` cannot apply."));
            }
            input.choose(columns);
            head.add(new Row(
                    0,
                    Stream.concat(
                                    columns.stream().map(column -> column.name().replace(UNNAMED_INDEX, "")),
                                    ignoredLists.stream())
                            .toList(),
                    new BitSet()));
            for (Row row = read(); row != null; row = head.size() < HEAD_ROWS ? read() : null) {
                head.add(row);
            }
        } catch (IOException e) {
            input.close();
            throw e;
        }
    }

    /** Warns of the columns that cannot be read at all. */
    static List<Column> singleValues(ParquetInput input, Path file, Request request) {
        List<String> others = input.columns().stream()
                .filter(column -> column.kind() == ParquetInput.Kind.OTHER)
                .map(Column::name)
                .toList();
        if (!others.isEmpty()) {
            request.warnings()
                    .accept("%s: these columns are nested, and are passed over: %s."
                            .formatted(file, TableLayout.listed(others)));
        }
        return input.columns().stream()
                .filter(column -> column.kind() == ParquetInput.Kind.VALUE)
                .toList();
    }

    /** Parquet has a null of its own, so the text NA is just text. */
    static Row row(long line, List<String> cells) {
        BitSet text = new BitSet();
        IntStream.range(0, cells.size())
                .filter(column -> cells.get(column).equals("NA"))
                .forEach(text::set);
        return new Row(line, cells, text);
    }

    @Override
    public List<Row> head() {
        return head;
    }

    @Override
    public @Nullable Row next() throws IOException {
        return head.isEmpty() ? read() : head.remove(0);
    }

    @Override
    public char delimiter() {
        return ',';
    }

    @Override
    public TableHeader header(String source, Request request) throws IOException {
        return TableHeader.of(source, head, true, 0, request);
    }

    private @Nullable Row read() throws IOException {
        ParquetInput.Row row = input.next();
        return row == null
                ? null
                : row(
                        ++line,
                        Stream.concat(
                                        row.cells().stream(),
                                        ignoredLists.stream().map(name -> ""))
                                .toList());
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
