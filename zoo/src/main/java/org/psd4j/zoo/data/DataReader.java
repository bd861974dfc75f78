package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.psd4j.model.Input;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Request.Trained;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens whatever a user calls data: images or WAV files, an IDX images file, Parquet, safetensors, a {@code .npy}
 * array, a CSV or TSV table, series in the {@code .ts} format, or logs to cut into windows. Set what is needed, then
 * call {@link #open}.
 */
public final class DataReader {
    /** The first that opens a path reads it. */
    private static final List<Format> FORMATS = List.of(
            ParquetVectors.FORMAT,
            SafetensorsReader.FORMAT,
            WavReader.FORMAT,
            Logs.FORMAT,
            ImageReader.FORMAT,
            TsReader.FORMAT,
            NpyReader.FORMAT,
            Idx.FORMAT);

    private static final Logger LOG = LoggerFactory.getLogger(DataReader.class);

    private @Nullable ImageSize size;
    private boolean grey;
    private boolean skipUnreadable;
    private @Nullable Boolean header;
    private @Nullable String label;
    private List<String> ids = List.of();
    private List<String> ignored = List.of();
    private @Nullable Path labels;
    private Charset charset = StandardCharsets.UTF_8;
    private @Nullable Missing missing;
    private List<String> missingValues = List.of();
    private @Nullable String timeFormat;
    private @Nullable Trained trained;
    private boolean anomalies;
    private boolean signals;
    private @Nullable Integer window;
    private @Nullable Integer hop;
    private @Nullable String group;
    private @Nullable String vectorColumn;
    private Consumer<String> warnings = LOG::warn;
    private Consumer<String> progress = message -> {};

    /**
     * Reads data as this model's training data was read: by its {@link PsdModel#input}.
     *
     * @return this reader
     */
    public DataReader like(PsdModel model) {
        Preprocessing preprocessing = model.preprocessing();
        double[] means = preprocessing.fillValues().orElse(null);
        if (means == null
                && Set.of(Normalization.COLUMN, Normalization.CENTER).contains(preprocessing.normalization())) {
            means = preprocessing.mean();
        }
        trained = new Trained(model.input(), means, model.classNames(), true, model.raisesAlarms());
        return this;
    }

    /**
     * Reads data as these samples were read: by their {@link Samples#input}. Settings that only the format
     * of those samples could use are passed over.
     *
     * @return this reader
     */
    public DataReader like(Samples samples) {
        trained = new Trained(samples.input(), samples.storage().fill(), samples.classNames(), false, false);
        return this;
    }

    /**
     * Says that the data is for the anomaly architecture, which changes three defaults. Images get up to 256 pixels a
     * side, an array of [samples, channels, time] is series and not images, and a folder of tables needs no window.
     *
     * @return this reader
     */
    public DataReader forAnomalies(boolean anomalies) {
        this.anomalies = anomalies;
        return this;
    }

    /**
     * Stretches images to this size. By default they get their median proportions, and at most 143 pixels a side.
     *
     * @return this reader
     */
    public DataReader size(int height, int width) {
        size = new ImageSize(height, width);
        return this;
    }

    /**
     * Says whether to drop colour. By default it is kept, unless a sample of the images has none.
     *
     * @return this reader
     */
    public DataReader grey(boolean grey) {
        this.grey = grey;
        return this;
    }

    /**
     * Says whether to leave out, with a warning each, images that cannot be read. That costs one more pass over them.
     *
     * @return this reader
     */
    public DataReader skipUnreadable(boolean skip) {
        skipUnreadable = skip;
        return this;
    }

    /**
     * Says whether a table's first row is a header, where that cannot be told from the rows.
     *
     * @return this reader
     */
    public DataReader header(boolean header) {
        this.header = header;
        return this;
    }

    /**
     * Names the encoding of tables, which is UTF-8 by default.
     *
     * @return this reader
     */
    public DataReader charset(Charset charset) {
        this.charset = charset;
        return this;
    }

    /**
     * Says what to do about missing values. By default they are refused, unless the training data's were filled in.
     *
     * @return this reader
     */
    public DataReader missing(Missing missing) {
        this.missing = missing;
        return this;
    }

    /**
     * Names the numbers and texts, such as -9999 or "unavailable", that mean a missing value. A model remembers them.
     *
     * @return this reader
     */
    public DataReader missingValues(List<String> markers) {
        missingValues = List.copyOf(markers);
        return this;
    }

    /**
     * Says how a log's times are written, as a {@link java.time.format.DateTimeFormatter} pattern such as {@code
     * dd/MM/yyyy HH:mm}. It is needed only where the day cannot be told from the month.
     *
     * @return this reader
     */
    public DataReader timeFormat(String pattern) {
        timeFormat = pattern;
        return this;
    }

    /**
     * Labels the samples by a table. It has a row for each sample, or it names some of them in a column "row", from 1,
     * or for images "path"; the rest are then unlabelled. The class is in the {@link #labelColumn}, or else in the
     * column "label", or in the only column. The other columns follow the row number in {@link Samples#id}, unless
     * {@link #idColumns} chooses among them. If the data is a table itself, those settings are its own, and these
     * labels add to any that it has.
     *
     * @return this reader
     */
    public DataReader labels(Path table) {
        labels = table;
        return this;
    }

    /**
     * Names the column of classes, or gives its number from 1. A row with nothing or NA there is unlabelled.
     *
     * @return this reader
     */
    public DataReader labelColumn(String column) {
        label = column;
        return this;
    }

    /**
     * Names the columns that are copied to results and not learnt from.
     *
     * @return this reader
     */
    public DataReader idColumns(List<String> columns) {
        ids = List.copyOf(columns);
        return this;
    }

    /**
     * Names the columns that are left out.
     *
     * @return this reader
     */
    public DataReader ignoreColumns(List<String> columns) {
        ignored = List.copyOf(columns);
        return this;
    }

    /**
     * Says whether an array holds signals, [samples, channels, time] or [samples, time], and not images or rows.
     *
     * @return this reader
     */
    public DataReader signals(boolean signals) {
        this.signals = signals;
        return this;
    }

    /**
     * Takes a table, or each table in a folder, as a running log, and cuts it into samples of [columns, rows]. A window
     * has the ids and the label of its last row, and never spans two files or two {@link #groupColumn groups}, whose
     * rows may be interleaved. For a {@link #like(PsdModel) model} the windows follow the file's order, and otherwise
     * they come group by group.
     *
     * @return this reader
     * @throws IllegalArgumentException if there is not at least one row
     */
    public DataReader window(int rows) {
        window = positive("window", rows);
        return this;
    }

    /**
     * Says how many rows each window starts after the one before: by default as in the training data, or else 1.
     *
     * @return this reader
     * @throws IllegalArgumentException if there is not at least one row
     */
    public DataReader hop(int rows) {
        hop = positive("hop", rows);
        return this;
    }

    private static int positive(String setting, int rows) {
        if (rows < 1) {
            throw new IllegalArgumentException("`%s(...)` needs at least 1 row, but got %d.".formatted(setting, rows));
        }
        return rows;
    }

    /**
     * Names the column, of a table or of the {@link #labels}, that says whose a sample is: which person's or machine's.
     * It becomes an id, and gives the {@link Samples#groups}. A model remembers that of a table.
     *
     * @return this reader
     */
    public DataReader groupColumn(String column) {
        group = column;
        return this;
    }

    /**
     * Names the list column of a Parquet file, or the tensor of a safetensors file, that holds the samples, if there
     * are several.
     *
     * @return this reader
     */
    public DataReader vectorColumn(String name) {
        vectorColumn = name;
        return this;
    }

    /**
     * Says where warnings go, which is the log by default.
     *
     * @return this reader
     */
    public DataReader warnings(Consumer<String> warnings) {
        this.warnings = warnings;
        return this;
    }

    /**
     * Says where to report, every five seconds, on the parsing of a large file and on each long pass over its samples.
     *
     * @return this reader
     */
    public DataReader progress(Consumer<String> progress) {
        this.progress = progress;
        return this;
    }

    /**
     * Opens data. A table is parsed at once, whereas arrays and images are read as their samples are needed.
     *
     * @return samples of [width], [channels, time] or [channels, height, width], which the caller closes
     * @throws IOException if the data cannot be read, is ambiguous, or does not suit the settings or the model
     */
    public Samples open(Path data) throws IOException {
        if (!Files.exists(data)) {
            throw new NoSuchFileException(data.toString(), null, "there is no such file or folder");
        }
        boolean alarms = anomalies || (trained != null && trained.alarms());
        Options options = new Options(
                request(),
                size,
                grey,
                skipUnreadable,
                signals,
                alarms,
                window,
                hop,
                group,
                vectorColumn,
                labels != null,
                progress);
        Format format = formatOf(data, options);
        // Further training data may have another format than the first, for which the settings were given.
        if (trained == null || trained.model()) {
            refuseUnusedSettings(data, format.description(), format.settings());
        }
        Samples samples = format.reader().apply(data, options).reportingTo(progress);
        try {
            Samples shaped = trained == null ? samples : samples.shapedAs(trained.input(), data.toString());
            return labels == null ? shaped : labelled(shaped, labels, options.request());
        } catch (IOException | RuntimeException e) {
            samples.close();
            throw e;
        }
    }

    /**
     * Opens a table that is still being written, such as standard input, and waits for its first line. It gives single
     * rows, also for a model of windows, and leaves NaN where a missing value is allowed.
     *
     * @return the rows; the caller closes the stream
     * @throws IOException if the stream fails or is empty, or does not suit the settings or the model
     */
    public TableStream stream(InputStream in) throws IOException {
        refuseUnusedSettings("The input", "a stream of rows", Setting.OF_STREAM);
        Input input = trained == null ? null : trained.input();
        if (input instanceof Input.Image) {
            throw new IOException("The model takes images, so it cannot read a stream of rows.");
        }
        return group == null
                ? TableStream.open(in, request(), Logs.groupColumnOf(input))
                : TableStream.open(in, request().withId(group), group);
    }

    /** Adds what the training data's input remembers to what the user said. */
    private Request request() throws IOException {
        Input.Reading usual =
                trained == null ? Input.Reading.PLAIN : trained.input().reading();
        if (missing == Missing.IGNORE && trained != null && trained.model() && !trained.alarms()) {
            throw new IOException("`missing(Missing.IGNORE)` needs an anomaly model. Use `missing(Missing.MEAN)`.");
        }
        return new Request(
                charset,
                header,
                label,
                ids,
                ignored,
                missing != null ? missing : Missing.valueOf(usual.missing().name()),
                Stream.concat(usual.missingValues().stream(), missingValues.stream())
                        .distinct()
                        .toList(),
                timeFormat != null ? timeFormat : usual.timeFormat(),
                trained,
                warnings);
    }

    private static Format formatOf(Path data, Options options) throws IOException {
        for (Format format : FORMATS) {
            if (format.opens().test(data, options)) {
                return format;
            }
        }
        throw new IOException(data + " is not a folder, an image, or an IDX, .npy, .ts, .csv or .tsv file,"
                + " nor WAV, Parquet or safetensors.");
    }

    private void refuseUnusedSettings(Object data, String description, Set<Setting> usable) throws IOException {
        for (Setting setting : Setting.values()) {
            boolean used = usable.contains(setting) || (labels != null && Setting.OF_LABEL_FILE.contains(setting));
            if (!used && isGiven(setting)) {
                throw new IOException(setting.refusal(data, description));
            }
        }
    }

    /** A setting that only restates its default does not count. */
    private boolean isGiven(Setting setting) {
        return switch (setting) {
            case LABELS -> labels != null;
            case LABEL_COLUMN -> label != null;
            case ID_COLUMNS -> !ids.isEmpty();
            case IGNORE_COLUMNS -> !ignored.isEmpty();
            case GROUP_COLUMN -> group != null;
            case VECTOR_COLUMN -> vectorColumn != null;
            case HEADER -> header != null;
            case CHARSET -> !charset.equals(StandardCharsets.UTF_8);
            case TIME_FORMAT -> timeFormat != null;
            case MISSING -> missing != null && missing != Missing.REFUSE;
            case MISSING_NUMBERS -> !missingValues.isEmpty();
            case MISSING_TEXTS -> !missingValues.stream().allMatch(TableNumbers::isNumber);
            case WINDOW -> window != null;
            case HOP -> hop != null && (hop != 1 || trained == null);
            case SIGNALS -> signals;
            case SIZE -> size != null;
            case GREY -> grey;
            case SKIP_UNREADABLE -> skipUnreadable;
        };
    }

    private Samples labelled(Samples samples, Path file, Request request) throws IOException {
        if (samples.columns().isPresent()) {
            // The settings about columns are the table's, and the file adds to any labels that the table has.
            Annotations added = LabelFile.read(file, request.forLabels(), samples);
            return samples.annotated(samples.annotations()
                    .withLabels(row -> added.label().apply(row).isEmpty()
                            ? samples.label(row)
                            : added.label().apply(row)));
        }
        // A file of labels gives all its other columns as ids, unless some are chosen.
        Request asked = group == null || ids.isEmpty() ? request : request.withId(group);
        Annotations known = LabelFile.read(file, asked, samples);
        return samples.annotated(group == null ? known : known.groupedBy(known.idColumn(group, file)));
    }

    static String extension(Path file) {
        return FilenameUtils.getExtension(String.valueOf(file.getFileName())).toLowerCase(Locale.ROOT);
    }
}
