package org.psd4j.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each column of a model's training table was for. A table without a header has the names "1", "2" and so on.
 *
 * @param names every column, in the file's order
 * @param named whether the names came from a header
 * @param label absent when there were no labels
 */
public record Columns(
        List<String> names, boolean named, @Nullable String label, List<String> ids, List<String> ignored) {

    public Columns {
        names = List.copyOf(names);
        ids = List.copyOf(ids);
        ignored = List.copyOf(ignored);
    }

    /** Returns the columns that the network reads, in order. */
    public List<String> features() {
        return names.stream()
                .filter(name -> !name.equals(label) && !ids.contains(name) && !ignored.contains(name))
                .toList();
    }
}
