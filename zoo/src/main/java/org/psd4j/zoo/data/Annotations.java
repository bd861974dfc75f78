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
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;

/**
 * What is known about each sample beside its values.
 *
 * @param place says where a value is in the user's file, given its sample and feature from 0
 * @param group what samples share if they are not independent, or null if nothing says so
 * @param start a window's first row, counted through all the logs, or null for other samples
 */
record Annotations(
        int size,
        IntFunction<String> label,
        List<String> idNames,
        IntFunction<List<String>> id,
        @Nullable Columns columns,
        BiFunction<Integer, Integer, String> place,
        @Nullable IntToLongFunction group,
        @Nullable IntToLongFunction start) {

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
                null);
    }

    static Annotations numbered(int size) {
        return new Annotations(size, row -> "", List.of("row"), row -> List.of(Integer.toString(row + 1)), null);
    }

    Annotations withLabels(IntFunction<String> labels) {
        return new Annotations(size, labels, idNames, id, columns, place, group, start);
    }

    Annotations withIds(List<String> names, IntFunction<List<String>> ids) {
        return new Annotations(size, label, names, ids, columns, place, group, start);
    }

    Annotations withColumns(Columns roles) {
        return new Annotations(size, label, idNames, id, roles, place, group, start);
    }

    Annotations withPlaces(BiFunction<Integer, Integer, String> places) {
        return new Annotations(size, label, idNames, id, columns, places, group, start);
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
            String name = Labels.key(composed(id.apply(row).get(idColumn)));
            numbers.putIfAbsent(name, numbers.size());
            return numbers.getOrDefault(name, 0);
        });
        return new Annotations(size, label, idNames, id, columns, place, row -> groups[row], start);
    }

    /** macOS spells an accented letter as two characters, which must not make a second class or column. */
    static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
