package org.psd4j.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each column of a model's training table was for. A table without a header has the names "1", "2" and so on.
 *
 * @param names every column, in the file's order
 * @param named whether the names came from a header
 * @param label the column of classes, or null if there was none
 * @param ids the columns that are copied to results
 * @param ignored the columns that are left out
 */
public record Columns(
        List<String> names, boolean named, @Nullable String label, List<String> ids, List<String> ignored) {

    public Columns {
        names = List.copyOf(names);
        ids = List.copyOf(ids);
        ignored = List.copyOf(ignored);
    }

    /** {@return the columns that the network reads, in order} */
    public List<String> features() {
        return names.stream()
                .filter(name -> !name.equals(label) && !ids.contains(name) && !ignored.contains(name))
                .toList();
    }
}
