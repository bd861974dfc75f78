package org.psd4j.zoo.job;

import java.awt.Rectangle;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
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

    /** Writes the data for a page whose script lays out only the units in view, so that thousands cost little. */
    void writePageData(Writer out, String title) throws IOException {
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

        out.write("{\"title\":" + Page.inert(title) + ",\"size\":" + data.size() + ",\"idNames\":"
                + Page.inert(data.idNames()));
        out.write(",\"units\":" + Page.inert(units) + ",\"samples\":{");
        String separator = "";
        for (Map.Entry<Integer, SortedSet<Integer>> sample : positions.entrySet()) {
            out.write(
                    separator + "\"" + sample.getKey() + "\":" + Page.inert(shown(sample.getKey(), sample.getValue())));
            separator = ",\n";
        }
        out.write("}}");
    }

    private Shown shown(int row, Set<Integer> positions) throws IOException {
        Map<Integer, String> pictures = new TreeMap<>();
        if (data.input() instanceof Input.Image) {
            Thumbnails image = new Thumbnails(data.read(row));
            for (int position : positions) {
                pictures.put(position, field == null ? image.whole() : image.of(field.at(position)));
            }
        }
        return new Shown(data.id(row).stream().map(Page::cut).toList(), Page.cut(data.label(row)), pictures);
    }
}
