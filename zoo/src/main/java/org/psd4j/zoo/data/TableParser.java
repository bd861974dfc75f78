package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableRecords.Row;

/** Turns each row below a header into its features and ids, for a file and for a stream alike. */
final class TableParser {
    /** Campbell's loggers write two such rows, the units and how each value was processed, and others write three. */
    private static final int MOST_ROWS_OF_UNITS = 3;

    /** A reading with a sign or unit attached, such as $5 or 12 kg, but not the units 1/min and m3/h. */
    private static final Pattern LIKE_A_READING = Pattern.compile("^(?!1/|10\\^)[-+−<>\\p{Sc}(\\h]*[.,]?\\d");

    private static final Pattern TWO_DIGITS = Pattern.compile("\\d.*\\d");
    private static final Pattern LONG_WORD = Pattern.compile("#?[\\p{L} ]{5,}!?");

    private final TableHeader header;
    private final Request request;
    private final Columns columns;
    private final int[] featureColumns;
    private final int[] idColumns;
    private final TableNumbers numbers;
    private long firstSampleLine = Long.MAX_VALUE;
    private long lastUnitsLine;
    private int rowsOfUnits;

    TableParser(TableHeader header, char delimiter, Request request) throws IOException {
        this.header = header;
        this.request = request;
        columns = TableLayout.of(header, request);
        Map<String, Integer> places = new HashMap<>();
        columns.names().forEach(name -> places.put(name, places.size()));
        featureColumns = Objects.requireNonNullElse(request.trainedColumns(), columns).features().stream()
                .mapToInt(name -> places.getOrDefault(name, -1))
                .toArray();
        if (featureColumns.length == 0) {
            throw new IOException("%s has no feature columns among %s."
                    .formatted(header.source(), TableLayout.listed(header.names())));
        }
        idColumns = columns.ids().stream().mapToInt(columns.names()::indexOf).toArray();
        numbers = new TableNumbers(featureColumns.length, delimiter == ',', request);
    }

    TableHeader header() {
        return header;
    }

    Columns columns() {
        return columns;
    }

    int width() {
        return featureColumns.length;
    }

    /** Whether a row is a title, the header or a row of units, of which it warns. Rows must come in order. */
    boolean isAboveSamples(Row row) {
        if (row.line() <= Math.max(header.lastLine(), lastUnitsLine)) {
            return true;
        }
        if (row.line() >= firstSampleLine || row.isEmpty()) {
            return false;
        }
        if (!header.named() || rowsOfUnits == MOST_ROWS_OF_UNITS || !holdsUnits(row)) {
            firstSampleLine = row.line();
            return false;
        }
        rowsOfUnits++;
        lastUnitsLine = row.line();
        List<String> units =
                row.cells().stream().filter(cell -> !cell.isEmpty()).toList();
        request.warnings()
                .accept("%s, line %d has no numbers, and is passed over as a row of units: %s."
                        .formatted(header.source(), row.line(), TableLayout.listed(units)));
        return true;
    }

    /** A sample whose sensors all failed has no numbers either, but it has its time, or one word such as "offline". */
    private boolean holdsUnits(Row row) {
        List<String> cells = Arrays.stream(featureColumns).mapToObj(row::cell).toList();
        boolean oneWord = cells.stream().distinct().count() == 1
                && (cells.size() > 1 || idColumns.length == 0)
                && LONG_WORD.matcher(cells.get(0)).matches();
        return !oneWord
                && row.cells().stream()
                        .noneMatch(cell -> TableNumbers.isNumber(cell)
                                || LIKE_A_READING.matcher(cell).find())
                && ids(row).stream().noneMatch(TWO_DIGITS.asPredicate())
                && !cells.stream().allMatch(cell -> TableNumbers.isMissing(cell, request));
    }

    /** Returns a row's features in the model's order, with NaN for missing values if those are allowed. */
    double[] values(Row row) throws IOException {
        header.requireWidth(row);
        double[] values = new double[featureColumns.length];
        for (int i = 0; i < values.length; i++) {
            int feature = i;
            values[feature] = numbers.parse(
                    row.cell(featureColumns[feature]),
                    feature,
                    () -> "%s, line %d, %s".formatted(header.source(), row.line(), column(feature)));
        }
        return values;
    }

    /** Judges the numbers since the last call by all so far, and says whether their rows must be parsed again. */
    boolean mustParseAgain() throws IOException {
        return numbers.settle();
    }

    /** Returns the features of a row that cannot wait for later rows to show what its commas and points mean. */
    double[] valuesAlone(Row row) throws IOException {
        try {
            double[] values = values(row);
            return mustParseAgain() ? values(row) : values;
        } finally {
            numbers.forgetDoubts();
        }
    }

    List<String> ids(Row row) {
        return Arrays.stream(idColumns).mapToObj(row::cell).toList();
    }

    /** Returns the file's name for a feature. */
    String name(int feature) {
        return header.names().get(featureColumns[feature]);
    }

    /** Says which column holds a feature, for a message. */
    String column(int feature) {
        return "column " + (featureColumns[feature] + 1) + (header.named() ? " (" + name(feature) + ")" : "");
    }
}
