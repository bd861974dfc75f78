package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.psd4j.model.Input;
import org.psd4j.zoo.data.TableRecords.Row;

/**
 * The rows of a file of labels that says which samples it means, by their {@code row} from 1 or an image's {@code
 * path}.
 */
final class NamedRows {
    /** Results put an apostrophe before text that a spreadsheet would take for a formula. */
    private static final Pattern GUARD = Pattern.compile("^'(?=\\s*[-=+@])");

    private NamedRows() {}

    static String keyFor(Samples samples) {
        return (samples.input() instanceof Input.Image
                                || samples.input().reading().sampleRate() > 0)
                        && samples.idNames().get(0).equals("path")
                ? "path"
                : "row";
    }

    /**
     * Returns a row for each sample, in their order. Those that the file does not name are blank.
     *
     * @param rows the header, and the rows below it. Files that were joined may repeat the header, and a sample
     */
    static List<Row> inOrder(Path file, List<Row> rows, int keyColumn, int labelColumn, Samples samples)
            throws IOException {
        if (samples.input() instanceof Input.Windows
                && samples.input().reading().group() != null) {
            throw new IOException(
                    "Windows of a log with groups have no fixed numbers, so " + file + " cannot name them.");
        }
        boolean paths = keyFor(samples).equals("path");
        Map<String, Integer> images = new HashMap<>();
        IntStream.range(0, paths ? samples.size() : 0)
                .forEach(row -> images.put(samples.id(row).get(0), row));
        Row header = rows.get(0);
        Row blank = new Row(0, Collections.nCopies(header.size(), ""), new BitSet());
        List<Row> ordered = new ArrayList<>(Collections.nCopies(samples.size(), blank));
        for (Row written : rows) {
            if (written.isEmpty() || written.cells().equals(header.cells())) {
                continue;
            }
            // A spreadsheet may leave out the empty cells at the end of a row.
            Row row = new Row(
                    written.line(),
                    IntStream.range(0, Math.max(header.size(), written.usedSize()))
                            .mapToObj(column ->
                                    GUARD.matcher(written.cell(column)).replaceFirst(""))
                            .toList(),
                    written.quotedNa());
            String key = row.cell(keyColumn);
            int sample = paths
                    ? images.getOrDefault(Annotations.composed(key), -1)
                    : NumberUtils.toInt(Labels.key(key), 0) - 1;
            if (sample < 0 || sample >= samples.size()) {
                throw new IOException("%s, line %d: there is no %s \"%s\". %s"
                        .formatted(
                                file,
                                row.line(),
                                paths ? "file" : "row",
                                key,
                                paths
                                        ? "Paths start inside the folder."
                                        : "Rows count from 1 to " + samples.size() + "."));
            }
            Row earlier = ordered.get(sample);
            if (earlier.cell(labelColumn).isEmpty()) {
                ordered.set(sample, row);
            } else if (!row.cell(labelColumn).isEmpty()
                    && !Labels.key(row.cell(labelColumn)).equals(Labels.key(earlier.cell(labelColumn)))) {
                throw new IOException("%s, lines %d and %d give \"%s\" two different labels."
                        .formatted(file, earlier.line(), row.line(), key));
            }
        }
        return ordered;
    }
}
