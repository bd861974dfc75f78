package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableHeader.Index;
import org.psd4j.zoo.data.TableRecords.Row;

/**
 * A table with a row for each sample, or with {@link NamedRows} for some. One column is the class, and the others
 * become the ids.
 */
final class LabelFile {
    private static final String USUAL_NAME = "label";

    private final Path file;
    private final Request request;
    private final int samples;
    private final List<Row> rows = new ArrayList<>();

    /** The column that names the samples, if one does. */
    private @Nullable String key;

    private LabelFile(Path file, Request request, int samples) {
        this.file = file;
        this.request = request;
        this.samples = samples;
    }

    /** Returns the annotations with the file's labels and ids. */
    static Annotations read(Path file, Request request, Samples unlabelled) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new NoSuchFileException(file.toString(), null, "there is no such file of labels");
        }
        if (DataReader.extension(file).equals("npy")) {
            throw new IOException(file + " is an array, but labels must be a table. Save them with numpy.savetxt.");
        }
        LabelFile labels = new LabelFile(file, request, unlabelled.size());
        labels.readRows();
        return labels.annotate(unlabelled.annotations(), labels.putInOrder(unlabelled));
    }

    private void readRows() throws IOException {
        // A class may have spaces in its name, so they are no delimiter here.
        try (TableRows records = TableRows.open(file, request, "\t;,")) {
            boolean oneColumn = records.head().get(0).size() == 1;
            for (Row row = records.next(); row != null; row = records.next()) {
                if (oneColumn || row.size() > 1 || !row.isEmpty()) { // in one column, a blank line is a missing label
                    rows.add(row);
                }
            }
        }
    }

    /**
     * Leaves one row for each sample below the header, if the file names its samples, and returns whether it does. An
     * array's file with as many rows as samples is in their order already, and its column "row" may count anything.
     */
    private boolean putInOrder(Samples data) throws IOException {
        Row header = rows.get(0);
        String key = NamedRows.keyFor(data);
        int keyColumn = TableLayout.indexOf(header.cells(), key);
        int labelColumn = TableLayout.indexOf(header.cells(), Objects.requireNonNullElse(request.label(), USUAL_NAME));
        boolean images = key.equals("path");
        if (images && (keyColumn < 0 || labelColumn < 0)) {
            throw new IOException(
                    file + " needs the columns \"path\" and \"label\", to say which images have which class.");
        }
        boolean complete = rows.stream().filter(row -> !row.isEmpty()).count() == samples + 1;
        boolean inOrder = complete && !images && data.columns().isEmpty();
        if (keyColumn < 0 || labelColumn < 0 || inOrder || Boolean.FALSE.equals(request.header())) {
            return false;
        }
        List<Row> ordered = NamedRows.inOrder(file, rows, keyColumn, labelColumn, data);
        rows.subList(1, rows.size()).clear();
        rows.addAll(ordered);
        this.key = header.cell(keyColumn);
        return true;
    }

    private Annotations annotate(Annotations unlabelled, boolean namesSamples) throws IOException {
        boolean named = namesSamples || (request.header() != null ? request.header() : startsWithHeader());
        int first = named ? 1 : 0;
        while (rows.size() > first + samples && rows.get(rows.size() - 1).isEmpty()) {
            rows.remove(rows.size() - 1);
        }
        if (rows.size() - first != samples) {
            String blank = rows.stream()
                    .filter(Row::isEmpty)
                    .findFirst()
                    .map(row -> " Line %d is blank, which counts as a sample without a label.".formatted(row.line()))
                    .orElse("");
            throw new IOException(("%s has %d rows%s, but there are %d samples."
                            + " It needs one row for each, in their order, and no title or notes.%s"
                            + " To label only some, give it the columns \"row\", from 1, and \"label\".")
                    .formatted(file, rows.size() - first, named ? " below its header" : "", samples, blank));
        }
        TableHeader header = TableHeader.of(file.toString(), rows, named, 0, request);
        Columns columns = TableLayout.of(
                header,
                new Request(
                        request.charset(),
                        named,
                        labelColumn(header),
                        request.ids(),
                        request.ignored(),
                        request.missing(),
                        request.missingValues(),
                        request.timeFormat(),
                        null,
                        warning -> {}));
        List<String> names = columns.names();
        String label = Objects.requireNonNull(columns.label());
        List<Row> body = rows.subList(first, rows.size());
        Labels labels = new Labels(request);
        for (Row row : body) {
            header.requireWidth(row);
            labels.add(row, names.indexOf(label));
        }
        Annotations labelled = unlabelled.withLabels(labels.finish(file, label)::get);
        if (!request.ids().isEmpty()) {
            return labelled.withIds(columns.ids(), row -> cells(body.get(row), names, columns.ids()));
        }
        List<String> others = names.stream()
                .filter(name -> !name.equals(label)
                        && !name.equals(key)
                        && !columns.ignored().contains(name))
                .toList();
        return labelled.withIds(
                joined(unlabelled.idNames(), others),
                row -> joined(unlabelled.id().apply(row), cells(body.get(row), names, others)));
    }

    /**
     * Names and classes are both text, so the number of rows tells whether there is a header. A file that is one row
     * out would then shift every label, so the first row must also look its part: a class recurs, and a name does not.
     */
    private boolean startsWithHeader() throws IOException {
        Row first = rows.get(0);
        String wanted = Objects.requireNonNullElse(request.label(), USUAL_NAME);
        if (!TableNumbers.isNumber(wanted) && TableLayout.indexOf(first.cells(), wanted) >= 0) {
            return true;
        }
        List<Row> below = rows.subList(1, rows.size());
        boolean likeSample = first.cells().stream().anyMatch(TableNumbers::isNumber)
                || IntStream.range(0, first.size())
                        .anyMatch(column ->
                                below.stream().anyMatch(row -> row.cell(column).equals(first.cell(column))));
        boolean pandas = first.size() > 1 && first.cell(0).isEmpty() && below.size() == samples;
        boolean oneMore = rows.size() == samples + 1;
        boolean spare = rows.stream().skip(samples).allMatch(Row::isEmpty);
        if ((likeSample && oneMore && !spare && !pandas) || (!likeSample && rows.size() >= samples && spare)) {
            throw new IOException(("%s, line %d could be a header or a row of labels: there are %d samples, and %d rows"
                            + " below it. Say which with `header(true)` or `header(false)`.")
                    .formatted(file, first.line(), samples, below.size()));
        }
        return pandas || !likeSample;
    }

    private String labelColumn(TableHeader header) throws IOException {
        List<String> names = header.names();
        if (request.label() != null) {
            return request.label();
        }
        if (TableLayout.indexOf(names, USUAL_NAME) >= 0) {
            return USUAL_NAME;
        }
        if (names.size() == (header.index() == Index.NONE ? 1 : 2)) {
            return names.get(names.size() - 1);
        }
        throw new IOException("%s has no column \"%s\"; its columns are %s. Choose one with `labelColumn(...)`."
                .formatted(file, USUAL_NAME, TableLayout.listed(names)));
    }

    private static List<String> cells(Row row, List<String> names, List<String> wanted) {
        return wanted.stream().map(name -> row.cell(names.indexOf(name))).toList();
    }

    private static List<String> joined(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
