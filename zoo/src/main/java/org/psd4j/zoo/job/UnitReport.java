package org.psd4j.zoo.job;

import java.awt.Rectangle;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.SparseCodes;
import org.psd4j.model.Inference;
import org.psd4j.model.Input;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.UnitActivity.Hit;

/**
 * The units' activity as a table and as a page.
 *
 * @param field where a convolutional unit looks, if that is known
 */
record UnitReport(
        PsdModel model,
        UnitActivity activity,
        Samples data,
        @Nullable ReceptiveField field) {

    /** The most units that the page lists for one sample. */
    private static final int UNITS_LISTED = 8;

    /** What the page shows of a sample. Under a dense model that includes its strongest units, each with its value. */
    record Shown(List<String> ids, String label, Map<Integer, String> pictures, List<List<Number>> units) {}

    /** A unit on the page, where each hit is its row, position and value. */
    record Unit(
            float frequency, float coherence, List<String> words, List<List<Number>> hits, List<List<Number>> drawn) {}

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
    void writePageData(Writer out, String title, Report facts) throws IOException {
        UnitMeanings meanings = new UnitMeanings(activity, model, data);
        List<Unit> units = new ArrayList<>();
        SortedMap<Integer, SortedSet<Integer>> positions = new TreeMap<>();
        for (int unit = 0; unit < activity.units(); unit++) {
            units.add(new Unit(
                    (float) activity.frequency(unit),
                    (float) meanings.coherence(unit),
                    meanings.words(unit),
                    listed(activity.strongest(unit), positions),
                    listed(activity.drawn(unit), positions)));
        }

        out.write("{\"title\":" + Page.inert(title) + ",\"size\":" + data.size() + ",\"idNames\":"
                + Page.inert(data.idNames()));
        out.write(",\"facts\":" + Page.inert(facts.toString()));
        out.write(",\"units\":" + Page.inert(units) + ",\"samples\":{");
        Map<Integer, List<List<Number>>> unitsOf =
                unitsOf(positions.keySet().stream().mapToInt(Integer::intValue).toArray());
        String separator = "";
        for (Map.Entry<Integer, SortedSet<Integer>> sample : positions.entrySet()) {
            out.write(separator + "\"" + sample.getKey() + "\":"
                    + Page.inert(shown(
                            sample.getKey(), sample.getValue(), unitsOf.getOrDefault(sample.getKey(), List.of()))));
            separator = ",\n";
        }
        out.write("}}");
    }

    /** Also notes which positions of which samples the page needs. */
    private List<List<Number>> listed(List<Hit> hits, SortedMap<Integer, SortedSet<Integer>> positions) {
        List<List<Number>> listed = new ArrayList<>();
        for (Hit hit : hits) {
            int position = field == null ? 0 : hit.position();
            positions.computeIfAbsent(hit.row(), row -> new TreeSet<>()).add(position);
            listed.add(List.of(hit.row(), position, hit.value()));
        }
        return listed;
    }

    private Shown shown(int row, Set<Integer> positions, List<List<Number>> units) throws IOException {
        Map<Integer, String> pictures = new TreeMap<>();
        if (data.input() instanceof Input.Image) {
            Thumbnails image = new Thumbnails(data.read(row));
            for (int position : positions) {
                pictures.put(position, field == null ? image.whole() : image.of(field.at(position)));
            }
        }
        return new Shown(data.id(row).stream().map(Page::cut).toList(), Page.cut(data.label(row)), pictures, units);
    }

    private Map<Integer, List<List<Number>>> unitsOf(int[] rows) {
        Map<Integer, List<List<Number>>> units = new HashMap<>();
        if (model.canReconstruct()) {
            data.select(rows).forEachBatch((batch, from) -> {
                SparseCodes codes = model.sparseCodes(batch, Inference.PREDICTOR, UNITS_LISTED);
                for (int row = 0; row < codes.rows(); row++) {
                    int[] indices = codes.indices(row);
                    float[] values = codes.values(row);
                    units.put(
                            rows[from + row],
                            IntStream.range(0, indices.length)
                                    .mapToObj(at -> List.<Number>of(indices[at], values[at]))
                                    .toList());
                }
            });
        }
        return units;
    }
}
