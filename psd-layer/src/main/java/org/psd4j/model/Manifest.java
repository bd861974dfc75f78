package org.psd4j.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code psd4j.json} entry of a model file; the components are its keys. */
record Manifest(
        int formatVersion,
        boolean graph,
        Preprocessing preprocessing,
        List<String> classNames,
        @Nullable Columns columns,
        @Nullable UsualRange usualRange,
        Map<String, String> provenance) {

    /** The newest version that can be read. A file states the oldest that can hold it, so older releases open it. */
    static final int NEWEST_VERSION = 2;
}
