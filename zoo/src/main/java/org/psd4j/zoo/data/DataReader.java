package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.data.Request.Trained;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens whatever a user calls data: a folder of images, one image, an IDX images file, a {@code .npy} array, a CSV or
 * TSV table, series in the {@code .ts} format, or logs to cut into windows. Set what is needed, then call {@link
 * #open}.
 */
public final class DataReader {
    /** Small images keep their size; larger ones shrink to this on their longer side. */
    private static final int LONGEST_SIDE = 143;

    private static final int IMAGES_TO_JUDGE_BY = 25;
    private static final Logger LOG = LoggerFactory.getLogger(DataReader.class);

    private int @Nullable [] size;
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
    private boolean trainedToFill;
    private boolean signals;
    private @Nullable Integer window;
    private @Nullable Integer hop;
    private @Nullable String group;
    private Consumer<String> warnings = LOG::warn;

    /**
     * Reads data as this model's training data was read: with its shape, columns and treatment of missing values.
     *
     * @return this reader
     */
    public DataReader like(PsdModel model) {
        Preprocessing preprocessing = model.preprocessing();
        double[] means = preprocessing.fillValues().orElse(null);
        trainedToFill = means != null;
        if (means == null
                && Set.of(Normalization.COLUMN, Normalization.CENTER).contains(preprocessing.normalization())) {
            int[] shape = preprocessing.shape();
            INDArray zeros = shape.length == 2
                    ? Nd4j.zeros(DataType.DOUBLE, 1, shape[0], 1)
                    : Nd4j.zeros(DataType.DOUBLE, 1, Samples.width(shape));
            means = preprocessing.invert(zeros, zeros).data().asDouble(); // these two take the means to zero
        }
        trained = new Trained(
                preprocessing.shape(),
                model.columns().orElse(null),
                means,
                model.classNames(),
                true,
                preprocessing.hop().orElse(0));
        return this;
    }

    /**
     * Reads data as these samples were read: with their shape, columns and treatment of missing values.
     *
     * @return this reader
     */
    public DataReader like(Samples samples) {
        double[] means = samples.storage().fill();
        trainedToFill = means != null;
        trained = new Trained(
                samples.shape(),
                samples.columns().orElse(null),
                means,
                samples.classNames(),
                false,
                samples.storage().hop());
        return this;
    }

    /**
     * Stretches images to this size. By default they get their median proportions, and at most 143 pixels a side.
     *
     * @return this reader
     */
    public DataReader size(int height, int width) {
        size = new int[] {height, width};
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
     * Labels an array by a table with a row for each sample. The class is in the {@link #labelColumn}, or else in the
     * column "label", or in the only column. The other columns follow the row number in {@link Samples#id}, unless
     * {@link #idColumns} chooses among them.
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
     * has the ids and the label of its last row, and never spans two files or two {@link #groupColumn groups}.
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
     * It becomes an id, and gives the {@link Samples#groups}.
     *
     * @return this reader
     */
    public DataReader groupColumn(String column) {
        group = column;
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
     * Opens data. A table is parsed at once, whereas arrays and images are read as their samples are needed.
     *
     * @return samples of [width], [channels, time] or [channels, height, width], which the caller closes
     * @throws IOException if the data cannot be read, is ambiguous, or does not suit the settings or the model
     */
    public Samples open(Path data) throws IOException {
        if (!Files.exists(data)) {
            throw new NoSuchFileException(data.toString(), null, "there is no such file or folder");
        }
        Integer rows =
                window == null && trainedOnSignals() && trained != null ? Integer.valueOf(trained.shape()[1]) : window;
        boolean table = Files.isDirectory(data) ? rows != null : isTable(data);
        boolean images = !table && (Files.isDirectory(data) || ImageFolder.isImage(data.toString()));
        checkWindows(data, table, rows != null);
        if (labels != null && (images || table)) {
            throw new IOException("%s is not an array, so `labels(...)` cannot apply. %s"
                    .formatted(
                            data,
                            table
                                    ? "Name its classes with `labelColumn(...)`."
                                    : "Subfolders are the classes of images."));
        }
        if (!table
                && labels == null
                && trained == null
                && (label != null || group != null || !ids.isEmpty() || !ignored.isEmpty())) {
            throw new IOException(data + " is not a table, so it has no label, id or ignored columns."
                    + (images ? "" : " Give a table of its labels with `labels(...)`."));
        }
        if (!images && trained == null && (size != null || grey)) {
            throw new IOException(data + " is not a folder of images, so its size and colour cannot be changed.");
        }
        Missing policy = missing != null ? missing : trainedToFill ? Missing.MEAN : Missing.REFUSE;
        // A file of labels gives all its other columns as ids, unless some are chosen.
        List<String> allIds = group == null || ids.contains(group) || (!table && ids.isEmpty())
                ? ids
                : Stream.concat(ids.stream(), Stream.of(group)).toList();
        Request request = new Request(
                charset, header, label, allIds, ignored, policy, missingValues, timeFormat, trained, warnings);
        if (table && rows != null) {
            int step = hop != null ? hop : trained == null ? 1 : Math.max(1, trained.hop());
            return LogWindows.open(data, request, rows, step, group);
        }
        Samples samples = images ? images(data) : table ? TableReader.open(data, request) : array(data, request);
        try {
            Samples shaped = trained == null ? samples : samples.shapedAs(trained.shape(), data.toString());
            Annotations known =
                    labels == null ? shaped.annotations() : LabelFile.read(labels, request, shaped.annotations());
            return shaped.annotated(
                    group == null ? known : known.groupedBy(known.idColumn(group, labels == null ? data : labels)));
        } catch (IOException | RuntimeException e) {
            samples.close();
            throw e;
        }
    }

    private boolean trainedOnSignals() {
        return trained != null && trained.shape().length == 2;
    }

    private void checkWindows(Path data, boolean table, boolean windowed) throws IOException {
        if ((window != null || (table && hop != null)) && trained != null && !trainedOnSignals()) {
            throw new IOException("The model was not trained on windows or signals, so `%s(...)` cannot apply."
                    .formatted(window != null ? "window" : "hop"));
        }
        if (!windowed && LogWindows.isFolderOfTables(data)) {
            throw new IOException(data + " holds tables and no images. Name one of them"
                    + (trained == null ? ", or take them as logs with `window(...)`." : "."));
        }
        if (!table && (window != null || hop != null) && trained == null) {
            throw new IOException(data + " is not a table or a folder of tables, so it cannot be cut into windows.");
        }
        if (table && !windowed && (hop != null || signals)) {
            throw new IOException(data + " is a table. Say how many of its rows make a sample with `window(...)`.");
        }
    }

    static boolean isTable(Path file) {
        return Set.of("csv", "tsv", "tab", "txt").contains(extension(file));
    }

    static String extension(Path file) {
        return FilenameUtils.getExtension(String.valueOf(file.getFileName())).toLowerCase(Locale.ROOT);
    }

    private Samples array(Path file, Request request) throws IOException {
        if (extension(file).equals("ts")) {
            return TsReader.open(file, request);
        }
        if (extension(file).equals("npy")) {
            ArrayFile array =
                    signals || trainedOnSignals() ? NpyReader.open(file).asSignals() : NpyReader.open(file);
            return array.samples(array.numbered(), request);
        }
        if (file.getFileName().toString().toLowerCase(Locale.ROOT).matches(".*(idx|ubyte).*")) {
            return Idx.samples(file, request);
        }
        throw new IOException(file + " is not a folder, an image, or an IDX, .npy, .ts, .csv or .tsv file.");
    }

    private Samples images(Path path) throws IOException {
        ImageFolder listed = ImageFolder.list(path);
        ImageFolder folder =
                skipUnreadable ? listed.readable(failure -> warnings.accept("Skipped. " + failure)) : listed;
        return folder.samples(ImagePipeline.giving(trained != null ? trained.shape() : chooseShape(folder.files())));
    }

    private int[] chooseShape(List<Path> files) throws IOException {
        int count = Math.min(IMAGES_TO_JUDGE_BY, files.size());
        long[] heights = new long[count];
        long[] widths = new long[count];
        boolean colour = false;
        for (int i = 0; i < count; i++) {
            INDArray image = ImagePipeline.colour().atMost(LONGEST_SIDE).read(files.get((int)
                    ((long) i * files.size() / count)));
            heights[i] = image.size(2);
            widths[i] = image.size(3);
            colour |= image.max(1).sub(image.min(1)).maxNumber().doubleValue() > 0.5;
        }
        Arrays.sort(heights);
        Arrays.sort(widths);
        int[] chosen = size != null ? size : new int[] {(int) heights[count / 2], (int) widths[count / 2]};
        return new int[] {colour && !grey ? 3 : 1, chosen[0], chosen[1]};
    }
}
