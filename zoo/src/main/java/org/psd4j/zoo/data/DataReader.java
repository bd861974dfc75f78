package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.model.Columns;
import org.psd4j.model.PsdModel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens whatever a user calls data: a folder of images, one image, an IDX images file, a {@code .npy} array, or a CSV
 * or TSV table. Set what is needed, then call {@link #open}.
 */
public final class DataReader {
    /** Small images keep their size; larger ones shrink to this on their longer side. */
    private static final int LONGEST_SIDE = 143;

    private static final int IMAGES_TO_JUDGE_BY = 25;
    private static final Logger LOG = LoggerFactory.getLogger(DataReader.class);

    private int @Nullable [] shape;
    private @Nullable Grid size;
    private boolean grey;
    private boolean skipUnreadable;
    private @Nullable Boolean header;
    private @Nullable String label;
    private List<String> ids = List.of();
    private List<String> ignored = List.of();
    private @Nullable Columns trained;
    private Consumer<String> warnings = LOG::warn;

    /** Reads data as this model's training data was read. */
    public DataReader like(PsdModel model) {
        shape = model.preprocessing().shape();
        trained = model.columns().orElse(null);
        return this;
    }

    /** Reads data as these samples were read. */
    public DataReader like(Samples samples) {
        shape = samples.shape();
        trained = samples.columns().orElse(null);
        return this;
    }

    /** Stretches images to this size. By default they get their median proportions, and at most 143 pixels a side. */
    public DataReader size(int height, int width) {
        size = new Grid(height, width);
        return this;
    }

    /** Whether to drop colour. By default it is kept, unless a sample of the images has none. */
    public DataReader grey(boolean grey) {
        this.grey = grey;
        return this;
    }

    /** Whether to leave out, with a warning each, images that cannot be read. That costs one more pass over them. */
    public DataReader skipUnreadable(boolean skip) {
        skipUnreadable = skip;
        return this;
    }

    /** Says whether a table's first row is a header, where that cannot be told from the rows. */
    public DataReader header(boolean header) {
        this.header = header;
        return this;
    }

    /** The column of classes, by name or by number from 1. A row with nothing there is unlabelled. */
    public DataReader labelColumn(String column) {
        label = column;
        return this;
    }

    /** Columns that are copied to results and not learnt from. */
    public DataReader idColumns(List<String> columns) {
        ids = List.copyOf(columns);
        return this;
    }

    public DataReader ignoreColumns(List<String> columns) {
        ignored = List.copyOf(columns);
        return this;
    }

    /** Where warnings go; the log by default. */
    public DataReader warnings(Consumer<String> warnings) {
        this.warnings = warnings;
        return this;
    }

    public Samples open(Path data) throws IOException {
        if (!Files.exists(data)) {
            throw new NoSuchFileException(data.toString(), null, "there is no such file or folder");
        }
        boolean images = Files.isDirectory(data) || ImageFolder.isImage(data.toString());
        boolean table = !images && Set.of("csv", "tsv", "tab", "txt").contains(extension(data));
        if (!table && shape == null && (label != null || !ids.isEmpty() || !ignored.isEmpty())) {
            throw new IOException(data + " is not a table, so it has no label, id or ignored columns.");
        }
        if (!images && shape == null && (size != null || grey)) {
            throw new IOException(data + " is not a folder of images, so its size and colour cannot be changed.");
        }
        Samples samples = images
                ? images(data)
                : table
                        ? TableReader.open(
                                data, new TableLayout.Request(header, label, ids, ignored, trained), warnings)
                        : array(data);
        return shape == null ? samples : samples.shapedAs(shape, data.toString());
    }

    static String extension(Path file) {
        return FilenameUtils.getExtension(String.valueOf(file.getFileName())).toLowerCase(Locale.ROOT);
    }

    private static Samples array(Path file) throws IOException {
        if (extension(file).equals("npy")) {
            return NpyReader.open(file);
        }
        if (file.getFileName().toString().toLowerCase(Locale.ROOT).matches(".*(idx|ubyte).*")) {
            return Idx.open(file);
        }
        throw new IOException(file + " is not a folder, an image, or an IDX, .npy, .csv or .tsv file.");
    }

    private Samples images(Path path) throws IOException {
        ImageFolder listed = ImageFolder.list(path);
        ImageFolder folder =
                skipUnreadable ? listed.readable(failure -> warnings.accept("Skipped. " + failure)) : listed;
        return folder.samples(ImagePipeline.giving(shape != null ? shape : chooseShape(folder.files())));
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
        Grid chosen = size != null ? size : new Grid((int) heights[count / 2], (int) widths[count / 2]);
        return new int[] {colour && !grey ? 3 : 1, chosen.height(), chosen.width()};
    }
}
