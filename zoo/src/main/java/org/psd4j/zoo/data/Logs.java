package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteOrder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.Columns;
import org.psd4j.model.Input;
import org.psd4j.spi.Features;
import org.psd4j.zoo.data.Request.Trained;
import org.psd4j.zoo.data.internal.ParquetFiles;

/**
 * Reads a table, or a folder of tables, and finds its runs. A run is the rows of one file and one group, in the file's
 * order, whether or not other groups' rows lie between them. A folder's rows are copied to one temporary file, so that
 * only one of its tables is open at a time.
 */
final class Logs {
    static final Format FORMAT = new Format(
            "a table",
            EnumSet.complementOf(
                    EnumSet.of(Setting.VECTOR_COLUMN, Setting.SIZE, Setting.GREY, Setting.SKIP_UNREADABLE)),
            (path, options) -> ParquetFiles.isParquet(path)
                    || (Files.isDirectory(path) ? windowOf(options) > 0 || isFolderOfTables(path) : isTable(path)),
            (path, options) -> new Logs(path, options).open());

    /** The id that a folder's samples gain, which can also be their group. */
    private static final String FILE = "file";

    private final Path data;
    private final Options options;
    private final Progress progress;
    private final boolean folder;
    /** The rows in a window, or 0 if each row is a sample. */
    private final int window;

    private final boolean groupIsFile;
    /** The group as it was asked for or remembered, and as the table spells it once that has been read. */
    private @Nullable String group;

    /** The rows of each run, counted through all files. */
    private final List<int[]> runs = new ArrayList<>();

    private final List<Annotations> tables = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private Request request;
    private int size;

    private Logs(Path data, Options options) throws IOException {
        this.data = data;
        this.options = options;
        progress = options.parsing("rows", data);
        // Parts of one table are not separate logs.
        folder = Files.isDirectory(data) && !ParquetFiles.isParquet(data);
        window = windowOf(options);
        Input trained = options.trained();
        group = options.group() == null && trained != null ? trained.reading().group() : options.group();
        groupIsFile = FILE.equals(group) && (options.group() == null ? groupColumnOf(trained) == null : folder);
        request = options.group() == null || groupIsFile
                ? options.request()
                : options.request().withId(options.group());
    }

    /** Returns the column that grouped the training data, or null if nothing did, or the names of its files. */
    static @Nullable String groupColumnOf(@Nullable Input trained) {
        String group = trained == null ? null : trained.reading().group();
        Columns columns = trained == null ? null : trained.reading().columns();
        return group != null && columns != null && columns.ids().contains(group) ? group : null;
    }

    static String withoutGroupColumn(Object source, String group) {
        return "%s has no column \"%s\", which grouped the training data, so its rows are taken as one group."
                .formatted(source, group);
    }

    private static int windowOf(Options options) {
        Input trained = options.trained();
        return Objects.requireNonNullElse(options.window(), trained != null && trained.hasTime() ? trained.steps() : 0);
    }

    private static boolean isTable(Path file) {
        return Set.of("csv", "tsv", "tab", "txt", "dat").contains(DataReader.extension(file));
    }

    /** Whether this folder holds a table, and no image. */
    private static boolean isFolderOfTables(Path data) throws IOException {
        try (Stream<Path> top = Files.list(data);
                Stream<Path> all = Files.walk(data, FileVisitOption.FOLLOW_LINKS)) {
            return top.anyMatch(Logs::isTable) && all.noneMatch(file -> ImageFolder.isImage(file.toString()));
        }
    }

    private Samples open() throws IOException {
        checkWindows();
        Samples table = folder ? joined() : read(data);
        try {
            int[] runOf = new int[size];
            IntStream.range(0, runs.size())
                    .forEach(run -> IntStream.of(runs.get(run)).forEach(row -> runOf[row] = run));
            Samples rows = table.annotated(table.annotations().withRuns(row -> runOf[row], null));
            Samples samples = window == 0 ? rows : windows(rows);
            int owner = group == null
                    ? -1
                    : groupIsFile ? (folder ? 0 : -1) : samples.idNames().lastIndexOf(group);
            return (owner < 0
                            ? samples
                            : samples.annotated(samples.annotations().groupedBy(owner)))
                    .readAs(options.request().reading(samples.columns().orElse(null), group));
        } catch (IOException | RuntimeException e) {
            table.close();
            throw e;
        }
    }

    private void checkWindows() throws IOException {
        boolean trained = options.trained() != null;
        if (trained && !options.trainedOnSignals() && (options.window() != null || options.hop() != null)) {
            throw new IOException("The model was not trained on windows or signals, so `%s(...)` cannot apply."
                    .formatted(options.window() != null ? "window" : "hop"));
        }
        if (window == 0 && folder && !trained && !options.anomalies()) {
            throw new IOException(
                    data + " holds tables and no images. Name one of them, or take them as logs with `window(...)`.");
        }
        if (window == 0 && (options.hop() != null || options.signals())) {
            throw new IOException(data + " is a table. Say how many of its rows make a sample with `window(...)`.");
        }
    }

    private Samples windows(Samples rows) throws IOException {
        if (runs.stream().allMatch(run -> run.length < window)) {
            String within = group != null && !groupIsFile ? " of one group" : tables.size() > 1 ? " of one log" : "";
            throw new IOException("%s is too short: a window takes %d rows%s, and there are %d in all."
                    .formatted(data, window, within, size));
        }
        int usualHop = options.trained() instanceof Input.Windows trained ? trained.hop() : 1;
        Trained trained = options.request().trained();
        return new LogWindows(rows, runs, window, Objects.requireNonNullElse(options.hop(), usualHop))
                .samples(trained != null && trained.model());
    }

    /** Opens one table, and notes its runs. */
    private Samples read(Path file) throws IOException {
        Samples table = TableReader.open(file, request, rows -> progress.reached(size + (long) rows));
        try {
            Input trained = request.trained() == null ? null : request.trained().input();
            if (trained != null
                    && (window > 0 || folder)
                    && trained.features() != table.input().features()) {
                throw new IOException("%s has %d feature columns, but %d %s are needed."
                        .formatted(
                                file,
                                table.input().features(),
                                trained.features(),
                                window > 0 ? "channels" : "features"));
            }
            if (!tables.isEmpty() && !table.idNames().equals(tables.get(0).idNames())) {
                throw new IOException("%s has the id columns %s, but %s has %s."
                        .formatted(
                                file,
                                table.idNames(),
                                names.get(0),
                                tables.get(0).idNames()));
            }
            List<int[]> own = runsOf(table, file);
            if (window > 0) {
                warnOfShortRuns(table, own, file);
            }
            if (window > 0 || request.timeFormat() != null) {
                LogGaps.check(file, table, own, request);
            }
            own.forEach(run -> runs.add(IntStream.of(run).map(row -> size + row).toArray()));
            tables.add(table.annotations());
            size += table.size();
            return table;
        } catch (IOException | RuntimeException e) {
            table.close();
            throw e;
        }
    }

    private List<int[]> runsOf(Samples table, Path file) throws IOException {
        List<int[]> whole = List.of(IntStream.range(0, table.size()).toArray());
        if (group == null || groupIsFile) {
            return whole;
        }
        if (options.group() == null && !table.idNames().contains(group)) {
            if (tables.isEmpty() && (window > 0 || options.anomalies())) {
                warn(withoutGroupColumn(file, group));
            }
            return whole;
        }
        int owner = table.annotations().idColumn(group, file);
        group = table.idNames().get(owner);
        return IntStream.range(0, table.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        row -> Annotations.groupKey(table.id(row).get(owner)), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(rows -> rows.stream().mapToInt(Integer::intValue).toArray())
                .toList();
    }

    private void warnOfShortRuns(Samples table, List<int[]> own, Path file) {
        int unused =
                own.stream().mapToInt(run -> run.length).filter(n -> n < window).sum();
        if (unused > 0 && (folder || unused < table.size())) {
            warn("%s: %d rows are passed over, since their %s is shorter than a window of %d."
                    .formatted(file, unused, group == null || groupIsFile ? "log" : "group", window));
        }
    }

    private void warn(String message) {
        request.warnings().accept(message);
    }

    private Samples joined() throws IOException {
        SharedFile copy = SharedFile.temporary(out -> {
            for (Path file : files()) {
                append(file, out);
            }
        });
        long[] dimensions = {
            size, Objects.requireNonNull(request.trained()).input().features()
        };
        Annotations all = Annotations.joined(tables, FILE, names);
        // One log may write the class 0 as 0.0, so each class keeps its first spelling.
        Map<String, String> spellings = new HashMap<>();
        List<String> labels = IntStream.range(0, size)
                .mapToObj(all.label())
                .map(label -> spellings.computeIfAbsent(Labels.key(label), key -> label))
                .toList();
        return new ArrayFile(data.toString(), copy, 0, NumberType.F8, ByteOrder.nativeOrder(), dimensions)
                .samples(all.withLabels(labels::get), request);
    }

    private void append(Path file, OutputStream out) throws IOException {
        try (Samples table = read(file)) {
            names.add(nameOf(file));
            Samples values = table.as(DataType.DOUBLE).withGaps();
            int step = Batches.sizeFor(table.input().values());
            for (int from = 0; from < table.size(); from += step) {
                out.write(Features.bytes(values.read(
                        IntStream.range(from, table.size()).limit(step).toArray())));
            }
            if (request.trainedColumns() == null) {
                // Later logs are read by the first one's columns, and filled in with its means.
                boolean model = request.trained() != null && request.trained().model();
                request = request.like(new Trained(
                        table.input(), table.storage().fill(), table.classNames(), model, request.allowsHuge()));
            }
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(data, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> files = all.filter(file -> Files.isRegularFile(file) && isTable(file))
                    .filter(file -> !("/" + nameOf(file)).contains("/."))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new IOException(data + " has no CSV or TSV logs to cut into windows.");
            }
            return files;
        }
    }

    private String nameOf(Path file) {
        return FilenameUtils.separatorsToUnix(data.relativize(file).toString());
    }
}
