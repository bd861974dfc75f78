package org.psd4j.zoo.data;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.model.Input;

/**
 * The {@code .ts} format of the UCR and UEA archives: {@code @} headers, and after {@code @data} a series a line, with
 * commas between values, colons between channels, and the class last. The values are copied to a temporary file,
 * in which each series takes the room of its own length.
 */
final class TsReader {
    static final Format FORMAT = new Format(
            "a file of series",
            Set.of(
                    Setting.LABELS,
                    Setting.CHARSET,
                    Setting.MISSING,
                    Setting.MISSING_NUMBERS,
                    Setting.MISSING_TEXTS,
                    Setting.SIGNALS),
            (path, options) -> DataReader.extension(path).equals("ts"),
            (path, options) -> new TsReader(path, options).read());

    private final Path file;
    private final Request request;
    private final Progress progress;
    private final Set<String> classes = new LinkedHashSet<>();
    private final IntStream.Builder lengths = IntStream.builder();
    private @Nullable TableNumbers numbers;
    private final List<String> labels = new ArrayList<>();
    private boolean labelled;
    private boolean hasTarget;
    private int channels;
    /** The length that the header promises for every series, or 0. */
    private int promised;

    private boolean equalLength = true;

    private TsReader(Path file, Options options) {
        this.file = file;
        request = options.request();
        progress = options.parsing("series", file);
    }

    private Samples read() throws IOException {
        SharedFile copy = SharedFile.temporary(this::copyTo);
        int[] steps = lengths.build().toArray();
        long[] ends = Arrays.stream(steps).asLongStream().toArray();
        Arrays.parallelPrefix(ends, Long::sum);
        StoredValues.Source source = (rows, consumer) -> {
            for (int index = 0; index < rows.length; index++) {
                int row = rows[index];
                double[] values = new double[channels * steps[row]];
                byte[] bytes = new byte[values.length * Double.BYTES];
                copy.read((ends[row] - steps[row]) * channels * Double.BYTES, bytes, 0, bytes.length);
                ByteBuffer.wrap(bytes).asDoubleBuffer().get(values);
                consumer.accept(index, values);
            }
        };
        int longest = Arrays.stream(steps).max().orElseThrow();
        Annotations annotations =
                Annotations.ofSeries(file.toString(), steps.length, longest).withLabels(labels::get);
        Input input = new Input.Series(channels, longest, request.reading(null, null));
        return new StoredValues(file.toString(), copy, source, DataType.DOUBLE, steps, input, annotations)
                .samples(request);
    }

    private void add(String place, String[][] cells, String label, OutputStream out) throws IOException {
        int steps = checkedLength(place, cells);
        labels.add(classOf(place, label));
        if (numbers == null) {
            numbers = new TableNumbers(channels, true, request);
        }
        ByteBuffer values = ByteBuffer.allocate(channels * steps * Double.BYTES);
        for (int at = 0; at < channels * steps; at++) {
            int channel = at / steps;
            int step = at % steps;
            String cell = cells[channel][step].strip();
            values.putDouble(numbers.parse(
                    cell.equals("?") ? "" : cell,
                    channel,
                    () -> "%s, channel %d, step %d".formatted(place, channel + 1, step + 1)));
        }
        out.write(values.array());
        lengths.add(steps);
        progress.reached(labels.size());
    }

    private int checkedLength(String place, String[][] cells) throws IOException {
        channels = channels == 0 ? cells.length : channels;
        if (cells.length != channels) {
            throw new IOException("%s has %d channels, but %d are expected%s."
                    .formatted(place, cells.length, channels, labelled ? ", and then the class" : ""));
        }
        int[] sizes = Arrays.stream(cells).mapToInt(channel -> channel.length).toArray();
        if (Arrays.stream(sizes).anyMatch(length -> length != sizes[0])) {
            throw new IOException(
                    "%s has ragged channels, of lengths %s. The channels of one series must be equally long."
                            .formatted(place, Arrays.toString(sizes)));
        }
        if (equalLength && promised > 0 && sizes[0] != promised) {
            throw new IOException("%s has %d steps, but @seriesLength says %d.".formatted(place, sizes[0], promised));
        }
        ArrayFile.check(file.toString(), new long[] {1, channels, sizes[0]}, NumberType.F8, Long.MAX_VALUE);
        return sizes[0];
    }

    /** Returns the class as the header spells it. Its case matters only if the header has it both ways. */
    private String classOf(String place, String label) throws IOException {
        if (label.isEmpty() || label.equals("?")) {
            return "";
        }
        if (classes.isEmpty() || classes.contains(label)) {
            return label;
        }
        return classes.stream()
                .filter(name -> Labels.key(name).equalsIgnoreCase(Labels.key(label)))
                .findFirst()
                .orElseThrow(
                        () -> new IOException("%s ends in \"%s\", which is not among the classes of @classLabel: %s."
                                .formatted(
                                        place,
                                        TableNumbers.abbreviated(label),
                                        TableLayout.listed(List.copyOf(classes)))));
    }

    private void copyTo(OutputStream out) throws IOException {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(
                Files.newInputStream(file), request.charset().newDecoder()))) {
            boolean inData = false;
            int number = 0;
            for (String read = in.readLine(); read != null; read = in.readLine()) {
                String line = Annotations.composed(
                        StringUtils.removeStart(read, "\uFEFF").strip());
                String place = file + ", line " + ++number;
                if (line.isEmpty() || line.startsWith("#") || line.startsWith("%")) {
                    continue;
                }
                if (!inData) {
                    inData = readHeader(place, line);
                    continue;
                }
                String[] fields = line.split(":", -1);
                String[][] cells = Arrays.stream(fields, 0, fields.length - (labelled || hasTarget ? 1 : 0))
                        .map(channel -> channel.split(",", -1))
                        .toArray(String[][]::new);
                if (cells.length == 0) {
                    throw new IOException(place + " has no colon between its values and its class.");
                }
                add(place, cells, labelled ? fields[fields.length - 1].strip() : "", out);
            }
            if (labels.isEmpty()) {
                throw new IOException(file + " has no series after an @data line.");
            }
        } catch (CharacterCodingException e) {
            throw new IOException(
                    "%s is not %s text. Name its encoding with `charset(...)`.".formatted(file, request.charset()), e);
        }
    }

    /** Takes in one line of the header, and returns whether it was the last. */
    private boolean readHeader(String place, String line) throws IOException {
        if (!line.startsWith("@")) {
            throw new IOException(place + " is neither a comment nor an @ header, and no @data line came before it.");
        }
        String[] words = StringUtils.split(line.replace('\u00A0', ' '));
        boolean yes = words.length > 1 && Boolean.parseBoolean(words[1]);
        int count = words.length > 1 && words[1].matches("\\d{1,9}") ? Integer.parseInt(words[1]) : 0;
        String key = words[0].toLowerCase(Locale.ROOT);
        if (key.equals("@timestamps") && yes) {
            throw new IOException(place + ": series with time stamps cannot be read. Resample them at even steps.");
        }
        switch (key) {
            case "@classlabel" -> {
                labelled = yes;
                Arrays.stream(words).skip(2).forEach(classes::add);
            }
            case "@targetlabel" -> hasTarget = yes;
            case "@dimensions", "@dimension" -> channels = count > 0 ? count : channels;
            case "@equallength" -> equalLength = yes;
            case "@serieslength" -> promised = count;
            default -> {} // the rest can be seen in the data
        }
        return key.equals("@data");
    }
}
