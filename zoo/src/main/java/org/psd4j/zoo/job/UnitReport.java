package org.psd4j.zoo.job;

import java.awt.Rectangle;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.psd4j.model.Input;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.UnitActivity.Hit;

/**
 * The units' activity as a table and as a page.
 *
 * @param field where a convolutional unit looks, if that is known
 */
record UnitReport(
        UnitActivity activity, Samples data, @Nullable ReceptiveField field) {
    private static final int LONGEST_TEXT = 300;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What the page shows of a sample. */
    record Shown(List<String> ids, String label, Map<Integer, String> pictures) {}

    /** A unit on the page, where each hit is its row, position and value. */
    record Unit(float frequency, List<List<Number>> hits) {}

    /** Writes a row for each hit, and one without a sample for a unit that never fired. */
    void writeCsv(Writer out) throws IOException {
        List<String> headings = new ArrayList<>(List.of("label", "unit", "frequency", "rank", "activation"));
        if (field != null) {
            headings.addAll(List.of("top", "left", "height", "width"));
        }
        ResultCsv csv = new ResultCsv(out, data.idNames(), headings);
        for (int unit = 0; unit < activity.units(); unit++) {
            List<Hit> hits = activity.strongest(unit);
            if (hits.isEmpty()) {
                out.write(
                        ",".repeat(data.idNames().size() + 1) + unit + ",0.0" + ",".repeat(headings.size() - 3) + "\n");
            }
            int positive = 0;
            int negative = 0;
            for (Hit hit : hits) {
                int rank = hit.value() > 0 ? ++positive : --negative;
                List<Object> cells = new ArrayList<>(
                        List.of(data.label(hit.row()), unit, (float) activity.frequency(unit), rank, hit.value()));
                if (field != null) {
                    Rectangle patch = field.at(hit.position());
                    cells.addAll(List.of(patch.y, patch.x, patch.height, patch.width));
                }
                csv.write(data.id(hit.row()), cells);
            }
        }
    }

    /** Writes the data into a page whose script lays out only the units in view, so that thousands cost little. */
    void writePage(Writer out, String title) throws IOException {
        String[] page = IOUtils.toString(
                        Objects.requireNonNull(UnitReport.class.getResource("units.html")), StandardCharsets.UTF_8)
                .split("@REPORT@", 2);
        List<Unit> units = new ArrayList<>();
        SortedMap<Integer, SortedSet<Integer>> positions = new TreeMap<>();
        for (int unit = 0; unit < activity.units(); unit++) {
            List<List<Number>> hits = new ArrayList<>();
            for (Hit hit : activity.strongest(unit)) {
                int position = field == null ? 0 : hit.position();
                positions.computeIfAbsent(hit.row(), row -> new TreeSet<>()).add(position);
                hits.add(List.of(hit.row(), position, hit.value()));
            }
            units.add(new Unit((float) activity.frequency(unit), hits));
        }
        out.write(page[0]);
        out.write("{\"title\":" + inert(title) + ",\"size\":" + data.size() + ",\"idNames\":" + inert(data.idNames()));
        out.write(",\"units\":" + inert(units) + ",\"samples\":{");
        String separator = "";
        for (Map.Entry<Integer, SortedSet<Integer>> sample : positions.entrySet()) {
            out.write(separator + "\"" + sample.getKey() + "\":" + inert(shown(sample.getKey(), sample.getValue())));
            separator = ",\n";
        }
        out.write("}}" + page[1]);
    }

    private Shown shown(int row, Set<Integer> positions) throws IOException {
        Map<Integer, String> pictures = new TreeMap<>();
        if (data.input() instanceof Input.Image) {
            Thumbnails image = new Thumbnails(data.read(row));
            for (int position : positions) {
                pictures.put(position, field == null ? image.whole() : image.of(field.at(position)));
            }
        }
        return new Shown(data.id(row).stream().map(UnitReport::cut).toList(), cut(data.label(row)), pictures);
    }

    /** Counts code points, since half of a surrogate pair cannot be written. */
    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
    }

    /** Returns JSON that can neither end its script element nor open a comment in it. */
    private static String inert(Object value) throws IOException {
        return JSON.writeValueAsString(value).replace("<", "\\u003c");
    }
}
