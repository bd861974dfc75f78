package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.zoo.data.Request.Trained;

/** Cuts a log, or each log in a folder, into windows of [columns, rows]. Each row is stored once. */
final class LogWindows {
    /** Without a group column, the rows are grouped into this many stretches: enough for five folds of each class. */
    private static final int STRETCHES = 25;

    /** The id that a folder's windows gain, which can also be their group. */
    private static final String FILE = "file";

    /** One table, whose rows count from {@code offset} among those of all logs. */
    private record Log(String name, Samples rows, long offset) {}

    private record Window(Log log, int first) {}

    private final List<Log> logs = new ArrayList<>();
    private final List<Window> windows = new ArrayList<>();
    private final int length;
    private final int hop;
    private final @Nullable String group;
    private long rows;

    private LogWindows(int length, int hop, @Nullable String group) {
        this.length = length;
        this.hop = hop;
        this.group = group;
    }

    static Samples open(Path data, Request request, int length, int hop, @Nullable String group) throws IOException {
        boolean byFile = Files.isDirectory(data) && FILE.equals(group);
        Request asked = byFile ? request.withoutId(FILE) : request;
        LogWindows cut = new LogWindows(length, hop, byFile ? null : group);
        try {
            for (Path file : files(data)) {
                cut.add(
                        file,
                        FilenameUtils.separatorsToUnix(data.relativize(file).toString()),
                        asked);
            }
            Samples windows = cut.samples(data);
            return byFile ? windows.annotated(windows.annotations().groupedBy(0)) : windows;
        } catch (IOException | RuntimeException e) {
            cut.close();
            throw e;
        }
    }

    /** Whether this is a folder that holds a table, and no image. */
    static boolean isFolderOfTables(Path data) throws IOException {
        if (!Files.isDirectory(data)) {
            return false;
        }
        try (Stream<Path> top = Files.list(data);
                Stream<Path> all = Files.walk(data, FileVisitOption.FOLLOW_LINKS)) {
            return top.anyMatch(DataReader::isTable) && all.noneMatch(file -> ImageFolder.isImage(file.toString()));
        }
    }

    private static List<Path> files(Path data) throws IOException {
        if (!Files.isDirectory(data)) {
            return List.of(data);
        }
        try (Stream<Path> all = Files.walk(data, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> files = all.filter(file -> Files.isRegularFile(file) && DataReader.isTable(file))
                    .filter(file -> !FilenameUtils.separatorsToUnix("/" + data.relativize(file))
                            .contains("/."))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new IOException(data + " has no CSV or TSV logs to cut into windows.");
            }
            return files;
        }
    }

    private void add(Path file, String name, Request request) throws IOException {
        Request asked = logs.isEmpty() || request.trainedColumns() != null ? request : request.like(first(request));
        Samples table = TableReader.open(file, asked);
        Log log = new Log(name, table, rows);
        logs.add(log);
        rows += table.size();
        if (asked.trained() != null && asked.trained().shape()[0] != table.shape()[0]) {
            throw new IOException("%s has %d feature columns, but %d channels are needed."
                    .formatted(file, table.shape()[0], asked.trained().shape()[0]));
        }
        if (!table.idNames().equals(logs.get(0).rows().idNames())) {
            throw new IOException("%s has the id columns %s, but %s has %s."
                    .formatted(
                            file,
                            table.idNames(),
                            logs.get(0).name(),
                            logs.get(0).rows().idNames()));
        }
        int owner = group == null ? -1 : table.annotations().idColumn(group, file);
        List<int[]> runs = new ArrayList<>();
        for (int start = 0, end = 1; end <= table.size(); end++) {
            if (end == table.size()
                    || (owner >= 0
                            && !table.id(end).get(owner).equals(table.id(start).get(owner)))) {
                runs.add(new int[] {start, end});
                start = end;
            }
        }
        int unused = 0;
        for (int[] run : runs) {
            unused += run[1] - run[0] < length ? run[1] - run[0] : 0;
            for (long first = run[0]; first + length <= run[1]; first += hop) {
                windows.add(new Window(log, (int) first));
            }
        }
        if (unused > 0 && (!name.isEmpty() || !windows.isEmpty())) {
            request.warnings()
                    .accept("%s: %d rows are passed over, since their %s is shorter than a window of %d."
                            .formatted(file, unused, owner < 0 ? "log" : "group", length));
        }
        LogGaps.find(table, runs).ifPresent(gap -> request.warnings().accept(file + ": " + gap));
    }

    /** Later logs are read by the first one's columns, and filled in with its means. */
    private Trained first(Request request) {
        Samples table = logs.get(0).rows();
        boolean model = request.trained() != null && request.trained().model();
        return new Trained(
                table.shape(), table.columns().orElse(null), table.storage().fill(), table.classNames(), model, hop);
    }

    private Samples samples(Path data) throws IOException {
        if (windows.isEmpty()) {
            throw new IOException("%s is too short: a window takes %d rows%s, and there are %d in all."
                    .formatted(
                            data,
                            length,
                            group != null ? " of one group in a row" : logs.size() > 1 ? " of one log" : "",
                            rows));
        }
        Samples first = logs.get(0).rows();
        boolean folder = Files.isDirectory(data);
        IntFunction<List<String>> id = index -> {
            Window window = windows.get(index);
            return prefixed(folder, window.log().name(), window.log().rows().id(window.first() + length - 1));
        };
        IntToLongFunction start =
                index -> windows.get(index).log().offset() + windows.get(index).first();
        long stretch = Math.max(length, rows / STRETCHES);
        Annotations annotations = new Annotations(
                windows.size(),
                labels()::get,
                prefixed(folder, FILE, first.idNames()),
                id,
                first.columns().orElse(null),
                (index, value) -> windows.get(index)
                        .log()
                        .rows()
                        .annotations()
                        .place()
                        .apply(windows.get(index).first() + value % length, value / length),
                index -> start.applyAsLong(index) / stretch,
                start);
        if (group != null) {
            annotations = annotations.groupedBy(annotations.idColumn(group, data));
        }
        Storage storage =
                new Storage(this::read, DataType.DOUBLE, first.storage().fill(), hop, this::close);
        return new Samples(new int[] {first.shape()[0], length}, storage, annotations);
    }

    /** One log may write the class 0 as 0.0, so each class keeps its first spelling. */
    private List<String> labels() {
        Map<String, String> spellings = new HashMap<>();
        return windows.stream()
                .map(window -> window.log().rows().label(window.first() + length - 1))
                .map(label -> spellings.computeIfAbsent(Labels.key(label), key -> label))
                .toList();
    }

    private static List<String> prefixed(boolean wanted, String first, List<String> rest) {
        return wanted ? Stream.concat(Stream.of(first), rest.stream()).toList() : rest;
    }

    /** Windows that follow each other in one log are read together. */
    private INDArray read(int[] chosen, DataType as) {
        List<INDArray> parts = new ArrayList<>();
        for (int from = 0, to = 1; to <= chosen.length; to++) {
            Log log = windows.get(chosen[from]).log();
            if (to == chosen.length || windows.get(chosen[to]).log().offset() != log.offset()) {
                int[] rowsOfLog = Arrays.stream(chosen, from, to)
                        .map(index -> windows.get(index).first())
                        .flatMap(first -> IntStream.range(first, first + length))
                        .toArray();
                parts.add(log.rows().as(as).read(rowsOfLog));
                from = to;
            }
        }
        INDArray all = parts.size() == 1 ? parts.get(0) : Nd4j.concat(0, parts.toArray(INDArray[]::new));
        return all.reshape(chosen.length, length, all.size(1)).permute(0, 2, 1).dup('c');
    }

    private void close() {
        logs.forEach(log -> log.rows().close());
    }
}
