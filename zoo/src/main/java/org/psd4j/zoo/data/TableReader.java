package org.psd4j.zoo.data;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.model.Columns;
import org.psd4j.spi.AtomicFile;
import org.psd4j.zoo.data.TableRecords.Row;

/** Parses a table once, into a temporary file of floats. Only its labels and ids stay in memory. */
final class TableReader {
    private static final Pattern ID_NAME = Pattern.compile("(?i)(.*[_ .-])?(id|index|key|timestamp)|unnamed: \\d+");
    private static final int ROWS_TO_LOOK_LIKE_AN_ID = 10;

    private final Path file;
    private final Columns columns;
    private final List<String> features;
    private final int[] featureColumns;
    private final int[] idColumns;
    private final int labelColumn;
    private final TableNumbers numbers = new TableNumbers();
    private final List<String> labels = new ArrayList<>();
    private final List<List<String>> ids = new ArrayList<>();
    private final float[] previous;
    private final double[] sums;
    private final boolean[] countsUp;

    private TableReader(Path file, Columns columns, List<String> features) {
        this.file = file;
        this.columns = columns;
        this.features = features;
        featureColumns = features.stream().mapToInt(columns.names()::indexOf).toArray();
        idColumns = columns.ids().stream().mapToInt(columns.names()::indexOf).toArray();
        labelColumn = columns.label() == null ? -1 : columns.names().indexOf(columns.label());
        previous = new float[features.size()];
        sums = new double[features.size()];
        countsUp = new boolean[features.size()];
        Arrays.fill(countsUp, true);
    }

    static Samples open(Path file, TableLayout.Request request, Consumer<String> warnings) throws IOException {
        try (TableRecords records = TableRecords.open(file)) {
            Row first = records.next();
            if (first == null) {
                throw new IOException(file + " is empty.");
            }
            Row second = records.next();
            if (second != null) {
                requireWidth(file, second, first.cells().size());
            }
            Columns columns = TableLayout.of(file, first, second, request);
            List<String> features = (request.trained() != null ? request.trained() : columns).features();
            if (features.isEmpty() || (columns.named() && second == null)) {
                throw new IOException(
                        file + (features.isEmpty() ? " has no feature columns." : " has a header and no rows."));
            }
            TableReader reader = new TableReader(file, columns, features);
            FileChannel spool = AtomicFile.scratch();
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(spool)));
            if (!columns.named()) {
                reader.add(first, out);
            }
            for (Row row = second; row != null; row = records.next()) {
                reader.add(row, out);
            }
            out.flush();
            reader.numbers.requireUnambiguous();
            if (request.trained() == null) {
                reader.warnOfIds(warnings);
                if (columns.label() != null && reader.labels.stream().allMatch(String::isEmpty)) {
                    warnings.accept("The label column \"%s\" is empty.".formatted(columns.label()));
                }
            }
            if (reader.endsWithTotals()) {
                warnings.accept(
                        "The last row of %s is the sum of the others, but is being used as a sample.".formatted(file));
            }
            return reader.samples(spool);
        }
    }

    private static void requireWidth(Path file, Row row, int width) throws IOException {
        if (row.cells().size() != width) {
            throw new IOException(
                    "%s, line %d has %d columns, but the first row has %d. Remove any title, note or broken row."
                            .formatted(file, row.line(), row.cells().size(), width));
        }
    }

    private void add(Row row, DataOutputStream out) throws IOException {
        requireWidth(file, row, columns.names().size());
        for (int feature = 0; feature < featureColumns.length; feature++) {
            int column = featureColumns[feature];
            float value = numbers.parse(row.cells().get(column), () -> place(row, column));
            countsUp[feature] &= value == Math.rint(value) && (labels.isEmpty() || value > previous[feature]);
            previous[feature] = value;
            sums[feature] += value;
            out.writeFloat(value);
        }
        labels.add(
                labelColumn < 0
                        ? ""
                        : Annotations.composed(row.cells().get(labelColumn)).intern());
        if (idColumns.length > 0) {
            ids.add(Arrays.stream(idColumns).mapToObj(row.cells()::get).toList());
        }
    }

    private String place(Row row, int column) {
        return "%s, line %d, column %d%s"
                .formatted(
                        file,
                        row.line(),
                        column + 1,
                        columns.named() ? " (" + columns.names().get(column) + ")" : "");
    }

    private void warnOfIds(Consumer<String> warnings) {
        for (int feature = 0; feature < countsUp.length; feature++) {
            if (ID_NAME.matcher(features.get(feature)).matches()
                    || (countsUp[feature] && labels.size() >= ROWS_TO_LOOK_LIKE_AN_ID)) {
                warnings.accept(("The column \"%s\" looks like an id, but is being used as a feature."
                                + " Name it in --id-columns or --ignore-columns.")
                        .formatted(features.get(feature)));
            }
        }
    }

    private boolean endsWithTotals() {
        return labels.size() > 2
                && Vectors.largestMagnitude(sums) > 0
                && IntStream.range(0, sums.length)
                        .allMatch(feature ->
                                Math.abs(sums[feature] - 2 * previous[feature]) <= 1e-5 * Math.abs(sums[feature]));
    }

    private Samples samples(FileChannel spool) {
        Annotations rows = Annotations.numbered(labels.size());
        Annotations annotations = ids.isEmpty()
                ? new Annotations(rows.size(), labels::get, rows.idNames(), rows.id(), columns)
                : new Annotations(rows.size(), labels::get, columns.ids(), ids::get, columns);
        return new ArrayFile(file.toString(), spool, 0, NumberType.F4, ByteOrder.BIG_ENDIAN, features.size())
                .samples(new long[] {rows.size(), features.size()}, annotations);
    }
}
