package org.psd4j.zoo.data;

import java.text.Normalizer;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;

/**
 * What is known about each sample beside its values.
 *
 * @param place says where a value is in the user's file, given its sample and feature from 0
 */
record Annotations(
        int size,
        IntFunction<String> label,
        List<String> idNames,
        IntFunction<List<String>> id,
        @Nullable Columns columns,
        BiFunction<Integer, Integer, String> place) {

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
                (row, column) -> "Sample %s, column %d".formatted(String.join(" ", id.apply(row)), column + 1));
    }

    static Annotations numbered(int size) {
        return new Annotations(size, row -> "", List.of("row"), row -> List.of(Integer.toString(row + 1)), null);
    }

    Annotations withLabels(IntFunction<String> labels) {
        return new Annotations(size, labels, idNames, id, columns, place);
    }

    Annotations withIds(List<String> names, IntFunction<List<String>> ids) {
        return new Annotations(size, label, names, ids, columns, place);
    }

    Annotations withColumns(Columns roles) {
        return new Annotations(size, label, idNames, id, roles, place);
    }

    Annotations withPlaces(BiFunction<Integer, Integer, String> places) {
        return new Annotations(size, label, idNames, id, columns, places);
    }

    Annotations select(int[] rows) {
        return new Annotations(
                rows.length,
                row -> label.apply(rows[row]),
                idNames,
                row -> id.apply(rows[row]),
                columns,
                (row, column) -> place.apply(rows[row], column));
    }

    /** macOS spells an accented letter as two characters, which must not make a second class or column. */
    static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
