package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;

/**
 * What is known about each sample beside its values.
 *
 * @param place says where a value is in the user's file, given its sample and feature from 0
 * @param group what samples share if they are not independent, or null if nothing says so
 * @param run the number of a sample's file and group
 * @param start a window's first row, counted through all the runs, or null for other samples
 */
record Annotations(
        int size,
        IntFunction<String> label,
        List<String> idNames,
        IntFunction<List<String>> id,
        @Nullable Columns columns,
        BiFunction<Integer, Integer, String> place,
        @Nullable IntToLongFunction group,
        IntUnaryOperator run,
        @Nullable IntToLongFunction start) {

    private static final long AFTER_ANY_ROW = 1L << 32;

    /** Places each value by its sample's id. */
    Annotations(
            int size,
            IntFunction<String> label,
            List<String> idNames,
            IntFunction<List<String>> id,
            @Nullable Columns columns) {
        this(
                size,
                label,
                idNames,
                id,
                columns,
                (row, column) -> "Sample %s, column %d".formatted(String.join(" ", id.apply(row)), column + 1),
                null,
                row -> 0,
                null);
    }

    static Annotations numbered(int size) {
        return new Annotations(size, row -> "", List.of("row"), row -> List.of(Integer.toString(row + 1)), null);
    }

    static Annotations ofSeries(String source, int size, int steps) {
        return numbered(size)
                .withPlaces((row, value) -> "%s, series %d, channel %d, step %d"
                        .formatted(source, row + 1, value / steps + 1, value % steps + 1));
    }

    Annotations withLabels(IntFunction<String> labels) {
        return new Annotations(size, labels, idNames, id, columns, place, group, run, start);
    }

    Annotations withIds(List<String> names, IntFunction<List<String>> ids) {
        return new Annotations(size, label, names, ids, columns, place, group, run, start);
    }

    Annotations withColumns(Columns roles) {
        return new Annotations(size, label, idNames, id, roles, place, group, run, start);
    }

    Annotations withPlaces(BiFunction<Integer, Integer, String> places) {
        return new Annotations(size, label, idNames, id, columns, places, group, run, start);
    }

    Annotations withGroups(IntToLongFunction groups) {
        return new Annotations(size, label, idNames, id, columns, place, groups, run, start);
    }

    Annotations withRuns(IntUnaryOperator runs, @Nullable IntToLongFunction starts) {
        return new Annotations(size, label, idNames, id, columns, place, group, runs, starts);
    }

    /** Joins the rows of several tables, and puts each table's name before their ids. */
    static Annotations joined(List<Annotations> tables, String heading, List<String> names) {
        int[] tableOf = IntStream.range(0, tables.size())
                .flatMap(table -> IntStream.range(0, tables.get(table).size).map(row -> table))
                .toArray();
        int[] rowOf =
                tables.stream().flatMapToInt(t -> IntStream.range(0, t.size)).toArray();
        IntFunction<Annotations> table = row -> tables.get(tableOf[row]);
        return new Annotations(
                        rowOf.length,
                        row -> table.apply(row).label.apply(rowOf[row]),
                        prefixed(heading, tables.get(0).idNames),
                        row -> prefixed(
                                names.get(tableOf[row]), table.apply(row).id.apply(rowOf[row])),
                        tables.get(0).columns)
                .withPlaces((row, column) -> table.apply(row).place.apply(rowOf[row], column));
    }

    /** Joins two sets of samples under row numbers, without labels. Their runs and windows stay apart. */
    Annotations followedBy(Annotations others) {
        int runs = IntStream.range(0, size).map(run).max().orElse(-1) + 1;
        IntToLongFunction theirs = others.start;
        IntToLongFunction own = start;
        return numbered(size + others.size)
                .withPlaces(
                        (row, value) -> row < size ? place.apply(row, value) : others.place.apply(row - size, value))
                .withRuns(
                        row -> row < size ? run.applyAsInt(row) : runs + others.run.applyAsInt(row - size),
                        own == null || theirs == null
                                ? null
                                : row -> row < size
                                        ? own.applyAsLong(row)
                                        : (runs * AFTER_ANY_ROW) + theirs.applyAsLong(row - size));
    }

    private static List<String> prefixed(String first, List<String> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }

    Annotations select(int[] rows) {
        return new Annotations(
                rows.length,
                row -> label.apply(rows[row]),
                idNames,
                row -> id.apply(rows[row]),
                columns,
                (row, column) -> place.apply(rows[row], column),
                selected(group, rows),
                row -> run.applyAsInt(rows[row]),
                selected(start, rows));
    }

    private static @Nullable IntToLongFunction selected(@Nullable IntToLongFunction values, int[] rows) {
        return values == null ? null : row -> values.applyAsLong(rows[row]);
    }

    /** Finds an id by its name or, in a table, by its column's number. */
    int idColumn(String column, Path file) throws IOException {
        List<String> names = columns == null ? idNames : columns.names();
        boolean findable = columns != null || names.contains(column) || !TableNumbers.isNumber(column);
        int place = findable ? TableLayout.indexOf(names, column) : -1;
        if (place < 0 || !idNames.contains(names.get(place))) {
            throw new IOException("%s has no column \"%s\" to group by; its columns are %s."
                    .formatted(file, column, TableLayout.listed(names)));
        }
        return idNames.indexOf(names.get(place));
    }

    /** Groups the samples by one of their ids, numbering the groups as they first appear. */
    Annotations groupedBy(int idColumn) {
        Map<String, Integer> numbers = new HashMap<>();
        int[] groups = new int[size];
        Arrays.setAll(groups, row -> {
            String name = groupKey(id.apply(row).get(idColumn));
            numbers.putIfAbsent(name, numbers.size());
            return numbers.getOrDefault(name, 0);
        });
        return withGroups(row -> groups[row]);
    }

    /** Returns what all spellings of a group's name share. */
    static String groupKey(String name) {
        return Labels.key(composed(name));
    }

    /** macOS spells an accented letter as two characters, which must not make a second class or column. */
    static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
