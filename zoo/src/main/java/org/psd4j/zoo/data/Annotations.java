package org.psd4j.zoo.data;

import java.text.Normalizer;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Columns;

/** What is known about each sample beside its values. */
record Annotations(
        int size,
        IntFunction<String> label,
        List<String> idNames,
        IntFunction<List<String>> id,
        @Nullable Columns columns) {

    static Annotations numbered(int size) {
        return new Annotations(size, row -> "", List.of("row"), row -> List.of(Integer.toString(row + 1)), null);
    }

    Annotations withLabels(IntFunction<String> labels) {
        return new Annotations(size, labels, idNames, id, columns);
    }

    Annotations select(int[] rows) {
        return new Annotations(
                rows.length, row -> label.apply(rows[row]), idNames, row -> id.apply(rows[row]), columns);
    }

    /** macOS spells an accented letter as two characters, which must not make a second class or column. */
    static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
