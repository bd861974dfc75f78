package org.psd4j.zoo.data;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.psd4j.model.Columns;
import org.psd4j.zoo.data.TableRecords.Row;

/**
 * What a table's first rows show: where its samples start, and what its columns are called.
 *
 * @param source what messages call the table
 * @param names every column's name; one that has none is called by its number from 1
 * @param named whether the table has a header
 * @param index what the first column is, if it has no name
 * @param lastLine the last line that is a title or the header, or 0 if there is none
 * @param paddedWidth the cells in a row that ends in spare delimiters, as the first row of samples may
 */
record TableHeader(String source, List<String> names, boolean named, Index index, long lastLine, int paddedWidth) {

    /** A first column without a name, which tells the rows apart. */
    enum Index {
        NONE,
        /** pandas and R's {@code write.csv} leave its name empty. */
        EMPTY_NAME,
        /** R's {@code write.table} makes the header one cell short. */
        NO_NAME
    }

    /** Reads the first rows of a table of samples, and warns of any title that is passed over. */
    static TableHeader of(String source, List<Row> head, Request request) throws IOException {
        int start = Boolean.FALSE.equals(request.header()) ? captions(head) : titles(head, request);
        if (start > 0) {
            request.warnings()
                    .accept("%s: the table starts on line %d. The title or notes above it are passed over."
                            .formatted(source, head.get(start).line()));
        }
        List<Row> rows = head.subList(start, head.size());
        boolean named = request.header() != null ? request.header() : startsWithHeader(source, rows, request);
        // Rows of units say nothing of an index or of spare delimiters.
        List<Row> samples =
                rows.stream().skip(1).dropWhile(row -> !hasNumber(row)).toList();
        if (named && !samples.isEmpty()) {
            rows = Stream.concat(Stream.of(rows.get(0)), samples.stream()).toList();
        }
        return of(source, rows, named, start > 0 ? head.get(start - 1).line() : 0, request);
    }

    /** Reads first rows that have no title, and are known to have a header or not. */
    static TableHeader of(String source, List<Row> rows, boolean named, long titleLine, Request request)
            throws IOException {
        Row first = rows.get(0);
        List<Row> body = rows.subList(named ? 1 : 0, rows.size());
        List<String> cells = new ArrayList<>(named ? withoutCommentMark(first) : first.cells());
        Index index = Index.NONE;
        if (named && isIndex(body)) {
            int width = cells.size();
            if (width > 1
                    && body.stream().allMatch(row -> row.size() == width + 1)
                    && body.stream().anyMatch(row -> row.usedSize() > width)
                    && body.stream().map(row -> row.cell(0)).distinct().count() == body.size()) {
                cells.add(0, "");
                index = Index.NO_NAME;
            } else if (width > 1 && cells.get(0).isEmpty()) {
                index = Index.EMPTY_NAME;
            }
        }
        int used = body.stream().mapToInt(Row::usedSize).max().orElse(0);
        while (cells.size() > used && cells.get(cells.size() - 1).isEmpty()) {
            cells.remove(cells.size() - 1);
        }
        // A stream has no rows yet to show whether they end in a spare delimiter, so one is allowed.
        int padded = body.isEmpty()
                ? Math.max(first.size(), cells.size() + 1)
                : used > cells.size() ? cells.size() : body.get(0).size();
        List<String> names = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (String cell : cells) {
            String name = named && !cell.isEmpty() ? Annotations.composed(cell) : Integer.toString(names.size() + 1);
            if (names.isEmpty() && index != Index.NONE) {
                name = indexName(cells, request);
            }
            if (!seen.add(name)) {
                throw new IOException("%s, line %d, column %d: the name \"%s\" is used twice."
                        .formatted(source, first.line(), names.size() + 1, name));
            }
            names.add(name);
        }
        return new TableHeader(
                source, names, named, index, named ? first.line() : titleLine, Math.max(padded, names.size()));
    }

    /** Refuses a row that has more or fewer cells than there are columns, apart from the usual spare delimiters. */
    void requireWidth(Row row) throws IOException {
        if (row.size() != names.size() && (row.size() != paddedWidth || row.usedSize() > names.size())) {
            throw new IOException(
                    "%s, line %d has %d columns, but the first row has %d. Remove any title, note or broken row."
                            .formatted(source, row.line(), row.size(), names.size()));
        }
    }

    /** Counts the rows above the header, which is among the rows of text just above the first sample. */
    private static int titles(List<Row> head, Request request) {
        Row last = head.get(head.size() - 1);
        List<String> known = known(request);
        List<Row> candidates = new ArrayList<>();
        for (Row row : head) {
            if (!hasNumber(row)) {
                if (Math.abs(row.size() - last.size()) <= 1 && 2 * filled(row) > row.size()) {
                    candidates.add(row);
                }
            } else if (!candidates.isEmpty() && row.size() == last.size()) {
                // Of equal rows the first wins, since units come below the names.
                return head.indexOf(Collections.max(
                        candidates,
                        Comparator.comparing((Row names) -> !Collections.disjoint(names.cells(), known))
                                .thenComparingLong(TableHeader::filled)));
            } else if (TableNumbers.isNumber(row.cell(0)) || isSampleLike(row, last)) {
                break;
            } else {
                candidates.clear();
            }
        }
        return captions(head);
    }

    private static long filled(Row row) {
        return row.cells().stream()
                .filter(cell -> !TableNumbers.isMissing(cell))
                .count();
    }

    /** A title may hold a number too, such as a logger's serial, but not in most of the columns where a sample does. */
    private static boolean isSampleLike(Row row, Row sample) {
        int[] numeric = IntStream.range(0, sample.size())
                .filter(column -> TableNumbers.isNumber(sample.cell(column)))
                .toArray();
        long alike = IntStream.of(numeric)
                .mapToObj(row::cell)
                .filter(cell -> TableNumbers.isNumber(cell) || TableNumbers.isMissing(cell))
                .count();
        return row.size() == sample.size() && filled(row) >= Math.min(3, row.size()) && 2 * alike > numeric.length;
    }

    /** Counts the leading rows that cannot be a part of the table: lone texts and comments of another width. */
    private static int captions(List<Row> head) {
        int width = head.get(head.size() - 1).size();
        int count = 0;
        for (Row row : head.subList(0, head.size() - 1)) {
            boolean lone = row.size() == 1 && width > 2 && !hasNumber(row);
            boolean comment = row.cell(0).startsWith("#")
                    && row.size() != width
                    && hasNumber(head.get(head.size() - 1))
                    && head.get(head.size() - 2).size() == width;
            if (!lone && !comment) {
                break;
            }
            count++;
        }
        return count;
    }

    private static boolean startsWithHeader(String source, List<Row> rows, Request request) throws IOException {
        List<String> cells = withoutCommentMark(rows.get(0));
        Columns trained = request.trainedColumns();
        List<String> known = known(request);
        Set<String> present =
                Set.copyOf(cells.stream().map(Annotations::composed).toList());
        if (known.stream().anyMatch(name -> !TableNumbers.isNumber(name) && present.contains(name))
                || (trained != null && trained.named() && present.containsAll(trained.features()))) {
            return true;
        }
        List<Row> below = rows.size() == 1 ? rows : rows.subList(1, rows.size());
        List<String> aboveNumbers = IntStream.range(0, cells.size())
                .filter(column -> below.stream()
                        .map(row -> row.cell(column))
                        .filter(cell -> !TableNumbers.isMissing(cell, request))
                        .limit(1)
                        .anyMatch(TableNumbers::isNumber))
                .mapToObj(cells::get)
                .toList();
        boolean gapsAllowed = request.missing() != Missing.REFUSE;
        long numbers = aboveNumbers.stream().filter(TableNumbers::isNumber).count();
        long gaps = aboveNumbers.stream()
                .filter(cell -> !TableNumbers.isNumber(cell) && TableNumbers.isMissing(cell, request))
                .count();
        boolean allGaps = gaps > 0 && gaps == aboveNumbers.size();
        // pandas heads unnamed columns 0, 1, 2 and so on, after an empty cell for its index.
        if ((numbers == 0 && !allGaps)
                || (cells.get(0).isEmpty() && isCounting(cells.subList(1, cells.size())) && isIndex(below))) {
            return true;
        }
        if ((numbers > 2 && isCounting(aboveNumbers))
                || numbers + (gapsAllowed && !(cells.get(0).isEmpty() && isIndex(below)) ? gaps : 0)
                        < aboveNumbers.size()) {
            throw new IOException(("%s, line %d could be a header or a row of data%s."
                            + " Say which with `header(true)` or `header(false)`.")
                    .formatted(
                            source,
                            rows.get(0).line(),
                            gaps > 0 && !gapsAllowed
                                    ? " with a missing value, which needs `missing(Missing.MEAN)`"
                                    : ""));
        }
        return false;
    }

    /** NumPy's {@code savetxt} starts its header with "# ". */
    private static List<String> withoutCommentMark(Row row) {
        List<String> cells = new ArrayList<>(row.cells());
        cells.set(0, cells.get(0).replaceFirst("^# +", ""));
        return cells;
    }

    /** An index holds whole numbers or text. A nameless column of fractions is a feature like any other. */
    private static boolean isIndex(List<Row> body) {
        return body.stream()
                .map(row -> row.cell(0))
                .allMatch(cell -> cell.matches("-?\\d+") || !(TableNumbers.isNumber(cell) || cell.isEmpty()));
    }

    /** The index is called "1" if the user or the model knows it by that number, and otherwise "index". */
    private static String indexName(Collection<String> others, Request request) {
        boolean byNumber = known(request).contains("1");
        String name = byNumber && !others.contains("1") ? "1" : "index";
        while (others.contains(name)) {
            name = "_".concat(name);
        }
        return name;
    }

    /** Returns the names that the model has for its columns, or else those that the user gave. */
    private static List<String> known(Request request) {
        Columns trained = request.trainedColumns();
        if (trained != null && trained.named()) {
            return trained.names();
        }
        return Stream.of(Stream.ofNullable(request.label()), request.ids().stream(), request.ignored().stream())
                .flatMap(names -> names)
                .toList();
    }

    private static boolean isCounting(List<String> cells) {
        return IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(Integer.toString(i)));
    }

    private static boolean hasNumber(Row row) {
        return row.cells().stream().anyMatch(TableNumbers::isNumber);
    }
}
