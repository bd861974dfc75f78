package org.psd4j.zoo.data;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/**
 * The {@code .ts} format of the UCR and UEA archives: {@code @} headers, and after {@code @data} a series a line, with
 * commas between values, colons between channels, and the class last. A first pass finds the longest series, and a
 * second copies all to a temporary array, padded with NaN.
 */
final class TsReader {
    private final Path file;
    private final Request request;
    private final Set<String> classes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> labels = new ArrayList<>();
    private boolean labelled;
    private boolean hasTarget;
    private int channels;
    private int longest;
    /** The length that the header promises for every series, or 0. */
    private int promised;

    private boolean equalLength = true;

    private interface SeriesConsumer {
        void accept(String place, String[][] cells, String label) throws IOException;
    }

    private TsReader(Path file, Request request) {
        this.file = file;
        this.request = request;
    }

    static Samples open(Path file, Request request) throws IOException {
        return new TsReader(file, request).read();
    }

    private Samples read() throws IOException {
        forEachSeries(this::measure);
        if (labels.isEmpty()) {
            throw new IOException(file + " has no series after an @data line.");
        }
        long[] dimensions = {labels.size(), channels, longest};
        ArrayFile.check(file.toString(), dimensions, NumberType.F8, Long.MAX_VALUE);
        TableNumbers numbers = new TableNumbers(channels, true, request);
        ByteBuffer values = ByteBuffer.allocate(channels * longest * Double.BYTES);
        SharedFile copy = SharedFile.temporary(out -> forEachSeries((place, cells, label) -> {
            values.clear();
            for (int channel = 0; channel < channels; channel++) {
                for (int step = 0; step < longest; step++) {
                    String cell = step < cells[channel].length ? cells[channel][step].strip() : null;
                    int number = channel + 1;
                    int at = step + 1;
                    values.putDouble(
                            cell == null
                                    ? Double.NaN
                                    : numbers.parse(
                                            cell.equals("?") ? "" : cell,
                                            channel,
                                            () -> "%s, channel %d, step %d".formatted(place, number, at)));
                }
            }
            out.write(values.array());
        }));
        ArrayFile array =
                new ArrayFile(file.toString(), copy, 0, NumberType.F8, ByteOrder.BIG_ENDIAN, dimensions, true);
        return array.samples(array.numbered().withLabels(labels::get), request);
    }

    private void measure(String place, String[][] cells, String label) throws IOException {
        channels = channels == 0 ? cells.length : channels;
        if (cells.length != channels) {
            throw new IOException("%s has %d channels, but %d are expected%s."
                    .formatted(place, cells.length, channels, labelled ? ", and then the class" : ""));
        }
        int[] lengths = Arrays.stream(cells).mapToInt(channel -> channel.length).toArray();
        if (Arrays.stream(lengths).anyMatch(length -> length != lengths[0])) {
            throw new IOException(
                    "%s has ragged channels, of lengths %s. The channels of one series must be equally long."
                            .formatted(place, Arrays.toString(lengths)));
        }
        if (equalLength && promised > 0 && lengths[0] != promised) {
            throw new IOException("%s has %d steps, but @seriesLength says %d.".formatted(place, lengths[0], promised));
        }
        boolean unlabelled = label.isEmpty() || label.equals("?");
        if (!unlabelled && !classes.isEmpty() && !classes.contains(label)) {
            throw new IOException("%s ends in \"%s\", which is not among the classes of @classLabel: %s."
                    .formatted(place, TableNumbers.abbreviated(label), TableLayout.listed(List.copyOf(classes))));
        }
        longest = Math.max(longest, lengths[0]);
        labels.add(unlabelled ? "" : label);
    }

    private void forEachSeries(SeriesConsumer consumer) throws IOException {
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
                consumer.accept(place, cells, labelled ? fields[fields.length - 1].strip() : "");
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
