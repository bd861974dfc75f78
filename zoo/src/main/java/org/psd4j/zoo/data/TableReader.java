package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableRecords.Row;

/** Parses a table once, into a temporary file of doubles. Only its labels, ids and line numbers stay in memory. */
final class TableReader {
    /** Commas come after tabs and semicolons, since numbers may hold them. */
    private static final String DELIMITERS = "\t;, ";

    private static final Pattern ID_NAME = Pattern.compile("(?i)(.*[_ .-])?(id|index|key|timestamp)|unnamed: \\d+");
    private static final int ROWS_TO_LOOK_LIKE_AN_ID = 10;

    private final Path file;
    private final Request request;
    private final TableHeader header;
    private final Columns columns;
    private final int[] featureColumns;
    private final int[] idColumns;
    private final int labelColumn;
    private final TableNumbers numbers;
    private final Labels labels;
    private final List<List<String>> ids = new ArrayList<>();
    private final LongStream.Builder lines = LongStream.builder();
    private final ByteBuffer values;
    private final double[] previous;
    private final double[] sums;
    private final boolean[] countsUp;
    private int size;
    private Annotations annotations = Annotations.numbered(0);

    private TableReader(Path file, TableRecords records, Request request) throws IOException {
        this.file = file;
        this.request = request;
        header = TableHeader.of(file, records.head(), request);
        columns = TableLayout.of(header, request);
        Map<String, Integer> places = new HashMap<>();
        columns.names().forEach(name -> places.put(name, places.size()));
        featureColumns = Objects.requireNonNullElse(request.trainedColumns(), columns).features().stream()
                .mapToInt(name -> places.getOrDefault(name, -1))
                .toArray();
        if (featureColumns.length == 0) {
            throw new IOException(
                    "%s has no feature columns among %s.".formatted(file, TableLayout.listed(header.names())));
        }
        idColumns = columns.ids().stream().mapToInt(columns.names()::indexOf).toArray();
        labelColumn = columns.label() == null ? -1 : columns.names().indexOf(columns.label());
        numbers = new TableNumbers(featureColumns.length, records.delimiter() == ',', request);
        labels = new Labels(request);
        values = ByteBuffer.allocate(featureColumns.length * Double.BYTES).order(ByteOrder.nativeOrder());
        previous = new double[featureColumns.length];
        sums = new double[featureColumns.length];
        countsUp = new boolean[featureColumns.length];
        Arrays.fill(countsUp, true);
    }

    static Samples open(Path file, Request request) throws IOException {
        try (TableRecords records = TableRecords.open(file, request.charset(), DELIMITERS)) {
            TableReader reader = new TableReader(file, records, request);
            SharedFile copy = SharedFile.temporary(out -> reader.read(records, out));
            long[] dimensions = {reader.size, reader.featureColumns.length};
            return new ArrayFile(file.toString(), copy, 0, NumberType.F8, ByteOrder.nativeOrder(), dimensions)
                    .samples(reader.annotations, request);
        }
    }

    private void read(TableRecords records, OutputStream out) throws IOException {
        List<Row> empty = new ArrayList<>();
        List<Long> passedOver = new ArrayList<>();
        for (Row row = records.next(); row != null; row = records.next()) {
            if (row.line() <= header.lastLine()) {
                continue;
            }
            if (!row.isEmpty()) {
                for (Row gap : empty) {
                    if (isSample(gap)) {
                        add(gap, out);
                    } else {
                        passedOver.add(gap.line());
                    }
                }
                empty.clear();
                add(row, out);
            } else if (row.size() >= header.names().size()) { // a blank line is no row of a wider table
                empty.add(row);
            }
        }
        if (size == 0) {
            throw new IOException(file + " has a header and no rows.");
        }
        numbers.requireUnambiguous();
        // Spreadsheets leave empty rows at the end, and those shift no other row.
        empty.stream().filter(row -> row.size() > 1).forEach(row -> passedOver.add(row.line()));
        if (!passedOver.isEmpty()) {
            warn("%s: empty rows are passed over (%d, from line %d on)."
                    .formatted(file, passedOver.size(), passedOver.get(0)));
        }
        if (request.trainedColumns() == null) {
            warnOfIds();
        }
        if (endsWithTotals()) {
            warn("The last row of %s is the sum of the others, but is being used as a sample.".formatted(file));
        }
        annotations = annotate();
    }

    /**
     * An empty row may be a spacer, or a sample whose values are all missing. A sample would have its id. Where results
     * can be matched to rows only by their order, leaving it out would shift all the rest.
     */
    private boolean isSample(Row empty) throws IOException {
        if (idColumns.length > 0 || (size == 0 && !header.named() && empty.size() == 1)) {
            return false;
        }
        if (request.missing() == Missing.REFUSE
                && request.trained() != null
                && request.trained().model()) {
            throw new IOException("%s, line %d is an empty row, so all its values are missing. %s"
                    .formatted(file, empty.line(), ArrayFile.FILL_ADVICE));
        }
        return request.missing() == Missing.MEAN;
    }

    private void add(Row row, OutputStream out) throws IOException {
        header.requireWidth(row);
        if (size == 0 && header.named() && isSecondHeader(row)) {
            throw new IOException(("%s, line %d has no numbers: it has \"%s\" in column %d (%s). If it holds units or"
                            + " more names, remove it, or the title above it, so that the header is one row.")
                    .formatted(
                            file,
                            row.line(),
                            TableNumbers.abbreviated(row.cell(featureColumns[0])),
                            featureColumns[0] + 1,
                            header.names().get(featureColumns[0])));
        }
        values.clear();
        for (int feature = 0; feature < featureColumns.length; feature++) {
            int column = featureColumns[feature];
            double value = numbers.parse(
                    row.cell(column), feature, () -> "%s, line %d, %s".formatted(file, row.line(), named(column)));
            countsUp[feature] &= value == Math.rint(value) && (size == 0 || value > previous[feature]);
            previous[feature] = value;
            sums[feature] += Double.isNaN(value) ? 0 : value;
            values.putDouble(value);
        }
        out.write(values.array());
        if (labelColumn >= 0) {
            labels.add(row, labelColumn);
        }
        if (idColumns.length > 0) {
            ids.add(Arrays.stream(idColumns).mapToObj(row::cell).toList());
        }
        lines.add(row.line());
        size++;
    }

    private boolean isSecondHeader(Row row) {
        List<String> cells = Arrays.stream(featureColumns).mapToObj(row::cell).toList();
        return cells.size() > 1
                && cells.stream().noneMatch(cell -> cell.matches(".*\\d.*\\d.*") || TableNumbers.isNumber(cell))
                && !cells.stream().allMatch(TableNumbers::isMissing);
    }

    private String named(int column) {
        return "column " + (column + 1)
                + (header.named() ? " (" + header.names().get(column) + ")" : "");
    }

    private void warnOfIds() {
        for (int feature = 0; feature < countsUp.length; feature++) {
            String name = header.names().get(featureColumns[feature]);
            if (ID_NAME.matcher(name).matches() || (countsUp[feature] && size >= ROWS_TO_LOOK_LIKE_AN_ID)) {
                warn(("The column \"%s\" looks like an id, but is being used as a feature."
                                + " Name it in `idColumns(...)` or `ignoreColumns(...)`.")
                        .formatted(name));
            }
        }
    }

    private boolean endsWithTotals() {
        int[] given = IntStream.range(0, sums.length)
                .filter(feature -> !Double.isNaN(previous[feature]))
                .toArray();
        return size > 2
                && Arrays.stream(given).anyMatch(feature -> sums[feature] != 0)
                && Arrays.stream(given)
                        .allMatch(feature ->
                                Math.abs(sums[feature] - 2 * previous[feature]) <= 1e-5 * Math.abs(sums[feature]));
    }

    private void warn(String message) {
        request.warnings().accept(message);
    }

    private Annotations annotate() {
        long[] lineOf = lines.build().toArray();
        Annotations result = Annotations.numbered(size)
                .withColumns(columns)
                .withPlaces((row, feature) -> "%s, row %d (line %d), %s"
                        .formatted(file, row + 1, lineOf[row], named(featureColumns[feature])));
        if (labelColumn >= 0) {
            result = result.withLabels(labels.finish(file, header.names().get(labelColumn))::get);
        }
        return ids.isEmpty() ? result : result.withIds(columns.ids(), ids::get);
    }
}
