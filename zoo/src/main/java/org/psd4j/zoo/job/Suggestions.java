package org.psd4j.zoo.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.model.Columns;
import org.psd4j.model.Input;
import org.psd4j.model.LabelSpreading;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;

/**
 * The samples that are most worth labelling, as {@code psd suggest} chooses them. Once a person has filled in their
 * file, {@link DataReader#labels} reads it.
 *
 * <pre>{@code
 * Suggestions.of(new Training().run(samples).model(), samples, 50, 1).writeCsv(file);
 * }</pre>
 */
public final class Suggestions {
    private static final String LABEL = "label";
    private static final int LONGEST_PICTURE_SIDE = 256;

    /** The page lists the values of rows up to this wide, and plots those of wider ones. */
    private static final int MOST_LISTED = 32;

    private static final int MOST_PLOTTED = 4096;

    private final Samples data;
    private final int[] rows;
    private final boolean raw;
    private final boolean keyed;

    /** What the page shows of a sample. */
    @SuppressWarnings("ArrayRecordComponent")
    record Shown(List<String> cells, @Nullable String picture, float[][] lines) {}

    private Suggestions(Samples data, int[] rows, boolean raw) {
        this.data = data;
        this.rows = rows;
        this.raw = raw;
        keyed = startsWithKey();
    }

    /**
     * Makes the checks that {@link #of} starts with, which need no model.
     *
     * @throws IllegalArgumentException if the count is not from 1 to 5,000, or too large for the samples, or if they
     *     are windows of a log with groups
     */
    public static void check(Samples samples, int count) {
        long unlabelled = IntStream.range(0, samples.size())
                .filter(row -> samples.label(row).isEmpty())
                .count();
        // A file with a row for every sample is read in the samples' order, and not by its row numbers.
        long most = Math.min(LabelSpreading.MOST_SUGGESTIONS, Math.min(unlabelled, samples.size() - 1));
        if (count < 1 || count > most) {
            throw new IllegalArgumentException(
                    "The count must be from 1 to %d, but got %d. Of the %d samples, %d have no label."
                            .formatted(most, count, samples.size(), unlabelled));
        }
        if (samples.input() instanceof Input.Windows
                && samples.input().reading().group() != null) {
            throw new IllegalArgumentException("Windows of a log with groups have no fixed numbers to label them by."
                    + " Put each group in a file of its own.");
        }
    }

    /**
     * Chooses unlabelled samples, away from any that have a label. It compares their features or, if the model is dense
     * and its codes lose much of the input, the input itself.
     *
     * @return that many suggestions
     * @throws IllegalArgumentException as {@link #check} does, or if the samples do not suit the model
     * @throws IllegalStateException if the model is an anomaly model
     */
    public static Suggestions of(PsdModel model, Samples samples, int count, long seed) {
        check(samples, count);
        if (model.raisesAlarms()) {
            throw new IllegalStateException("An anomaly model has no features to compare samples by.");
        }
        Samples data = samples.as(model.preprocessing().inputType());
        boolean raw = RawBypass.isIn(model) || (model.classNames().isEmpty() && FeatureView.losesMuch(model, data));
        FeatureView view = raw ? FeatureView.raw(model) : FeatureView.features(model, data);
        return new Suggestions(
                data,
                view.graph(data, data.classIndices(data.classNames()), seed).suggest(count),
                raw);
    }

    /** {@return the samples' rows from 0, starting with those that stand for the most others} */
    public int[] rows() {
        return rows.clone();
    }

    /** {@return whether the samples were compared by their raw input, and not by their features} */
    public boolean usedRawInput() {
        return raw;
    }

    /**
     * Writes a row for each suggestion: an image's {@code path} or else the {@code row} from 1, any ids, and an empty
     * {@code label}.
     *
     * @throws IOException if the file cannot be written
     */
    public void writeCsv(Path file) throws IOException {
        ResultCsv.writeText(file, out -> {
            ResultCsv csv = new ResultCsv(out, headings(), List.of(LABEL));
            Arrays.stream(rows).forEach(row -> csv.write(cells(row), List.of("")));
        });
    }

    /**
     * Writes a self-contained page that shows each suggestion, takes its class, and saves the filled-in CSV.
     *
     * @param csvName the name under which the browser offers to save it
     * @throws IOException if the file cannot be written
     */
    public void writePage(Path file, String csvName) throws IOException {
        boolean listed = data.input() instanceof Input.Rows && data.input().values() <= MOST_LISTED;
        List<String> columns = data.columns()
                .map(Columns::features)
                .orElseGet(() -> IntStream.rangeClosed(
                                1, Math.min(MOST_LISTED, data.input().features()))
                        .mapToObj(Integer::toString)
                        .toList());
        List<Shown> picks = new ArrayList<>();
        for (int row : rows) {
            picks.add(shown(row));
        }
        Map<String, Object> page = Map.of(
                "file",
                csvName,
                "headings",
                headings(),
                "classes",
                data.classNames(),
                "columns",
                columns,
                "listed",
                listed,
                "picks",
                picks);
        Page.write(file, "picks.html", out -> out.write(Page.inert(new TreeMap<>(page))));
    }

    private Shown shown(int row) throws IOException {
        INDArray sample = data.read(row);
        if (data.input() instanceof Input.Image) {
            return new Shown(cells(row), new Thumbnails(sample).whole(LONGEST_PICTURE_SIDE), new float[0][]);
        }
        INDArray lines = sample.reshape(data.input().hasTime() ? data.input().features() : 1, -1);
        long step = (lines.size(1) - 1) / MOST_PLOTTED + 1;
        return new Shown(
                cells(row),
                null,
                lines.get(NDArrayIndex.all(), NDArrayIndex.interval(0, step, lines.size(1)))
                        .dup()
                        .toFloatMatrix());
    }

    private List<String> headings() {
        List<String> ids = data.idNames();
        if (keyed) {
            return ResultCsv.distinct(ids, List.of(LABEL));
        }
        return Stream.concat(Stream.of("row"), ResultCsv.distinct(ids, List.of("row", LABEL)).stream())
                .toList();
    }

    private List<String> cells(int row) {
        return keyed
                ? data.id(row)
                : Stream.concat(Stream.of(Integer.toString(row + 1)), data.id(row).stream())
                        .toList();
    }

    /** Whether the first id already names a sample as a file of labels must. A table's own column "row" may not. */
    private boolean startsWithKey() {
        String first = data.idNames().get(0);
        return (first.equals("path")
                        && (data.input() instanceof Input.Image
                                || data.input().reading().sampleRate() > 0))
                || (first.equals("row")
                        && Arrays.stream(rows)
                                .allMatch(row -> data.id(row).get(0).equals(Integer.toString(row + 1))));
    }
}
