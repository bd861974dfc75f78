package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableRecords.Row;

/** Parses a table into a temporary file of doubles. Only its labels, ids and line numbers stay in memory. */
final class TableReader {
    private static final Pattern ID_NAME = Pattern.compile("(?i)(.*[_ .-])?(id|index|key|timestamp)|unnamed: \\d+");
    private static final int ROWS_TO_LOOK_LIKE_AN_ID = 10;

    private final Path file;
    private final Request request;
    private final TableParser parser;
    private final IntConsumer rowsRead;
    private final Columns columns;
    private final int labelColumn;
    private final Labels labels;
    private final List<List<String>> ids = new ArrayList<>();
    private final LongStream.Builder lines = LongStream.builder();
    private final ByteBuffer values;
    private double[] previous;
    private final double[] sums;
    private final boolean[] countsUp;
    private int size;
    /** Whether later rows showed that an earlier 1,234 separates thousands, so that the table must be parsed again. */
    private boolean misread;

    private final List<Long> passedOver = new ArrayList<>();

    private TableReader(Path file, TableParser parser, Request request, IntConsumer rowsRead) {
        this.rowsRead = rowsRead;
        this.file = file;
        this.parser = parser;
        this.request = request;
        columns = parser.columns();
        labelColumn = columns.label() == null ? -1 : columns.names().indexOf(columns.label());
        labels = new Labels(request);
        values = ByteBuffer.allocate(parser.width() * Double.BYTES).order(ByteOrder.nativeOrder());
        previous = new double[parser.width()];
        sums = new double[parser.width()];
        countsUp = new boolean[parser.width()];
        Arrays.fill(countsUp, true);
    }

    static Samples open(Path file, Request request, IntConsumer rowsRead) throws IOException {
        try (TableRows records = TableRows.open(file, request, TableRecords.DELIMITERS)) {
            TableHeader header = records.header(file.toString(), request);
            return new TableReader(file, new TableParser(header, records.delimiter(), request), request, rowsRead)
                    .samples(records);
        }
    }

    private Samples samples(TableRows records) throws IOException {
        SharedFile copy = SharedFile.temporary(out -> read(records, out));
        if (misread) {
            copy.close();
            try (TableRows again = TableRows.open(file, request, TableRecords.DELIMITERS)) {
                return new TableReader(file, parser, request, rowsRead).samples(again);
            }
        }
        warnOfOddities();
        long[] dimensions = {size, parser.width()};
        return new ArrayFile(file.toString(), copy, 0, NumberType.F8, ByteOrder.nativeOrder(), dimensions)
                .samples(annotate(), request);
    }

    private void read(TableRows records, OutputStream out) throws IOException {
        List<Row> empty = new ArrayList<>();
        for (Row row = records.next(); row != null; row = records.next()) {
            if (parser.isAboveSamples(row)) {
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
            } else if (row.size() >= columns.names().size()) { // a blank line is no row of a wider table
                empty.add(row);
            }
        }
        if (size == 0) {
            throw new IOException(file + " has a header and no rows.");
        }
        misread = parser.mustParseAgain();
        // Spreadsheets leave empty rows at the end, and those shift no other row.
        empty.stream().filter(row -> row.size() > 1).forEach(row -> passedOver.add(row.line()));
    }

    private void warnOfOddities() {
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
    }

    /**
     * An empty row may be a spacer, or a sample whose values are all missing. A sample would have its id. Where results
     * can be matched to rows only by their order, leaving it out would shift all the rest.
     */
    private boolean isSample(Row empty) throws IOException {
        if (!columns.ids().isEmpty() || (size == 0 && !columns.named() && empty.size() == 1)) {
            return false;
        }
        if (request.missing() == Missing.REFUSE
                && request.trained() != null
                && request.trained().model()) {
            throw new IOException("%s, line %d is an empty row, so all its values are missing. %s"
                    .formatted(file, empty.line(), ArrayFile.FILL_ADVICE));
        }
        return request.missing() != Missing.REFUSE;
    }

    private void add(Row row, OutputStream out) throws IOException {
        double[] parsed = parser.values(row);
        for (int feature = 0; feature < parsed.length; feature++) {
            double value = parsed[feature];
            countsUp[feature] &= value == Math.rint(value) && (size == 0 || value > previous[feature]);
            sums[feature] += Double.isNaN(value) ? 0 : value;
        }
        previous = parsed;
        values.asDoubleBuffer().put(parsed);
        out.write(values.array());
        if (labelColumn >= 0) {
            labels.add(row, labelColumn);
        }
        if (!columns.ids().isEmpty()) {
            ids.add(parser.ids(row));
        }
        lines.add(row.line());
        rowsRead.accept(++size);
    }

    private void warnOfIds() {
        for (int feature = 0; feature < countsUp.length; feature++) {
            String name = parser.name(feature);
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
                                Math.abs(sums[feature] / 2 - previous[feature]) <= 5e-6 * Math.abs(sums[feature])
                                        && Double.isFinite(sums[feature]));
    }

    private void warn(String message) {
        request.warnings().accept(message);
    }

    private Annotations annotate() {
        long[] lineOf = lines.build().toArray();
        Annotations result = Annotations.numbered(size)
                .withColumns(columns)
                .withPlaces((row, feature) ->
                        "%s, row %d (line %d), %s".formatted(file, row + 1, lineOf[row], parser.column(feature)));
        if (labelColumn >= 0) {
            result = result.withLabels(
                    labels.finish(file, parser.header().names().get(labelColumn))::get);
        }
        return ids.isEmpty() ? result : result.withIds(columns.ids(), ids::get);
    }
}
