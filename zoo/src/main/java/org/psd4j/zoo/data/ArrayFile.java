package org.psd4j.zoo.data;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.psd4j.model.Input;
import org.psd4j.spi.Series;

/**
 * Rows of numbers in a file, read where they lie.
 *
 * @param source the user's name for the data
 * @param start the position of the first value, in bytes
 * @param dimensions the number of samples, and then the shape of each
 */
record ArrayFile(String source, SharedFile file, long start, NumberType type, ByteOrder order, long[] dimensions) {
    static final String FILL_ADVICE = "Fill it in, remove the row, or use `missing(Missing.MEAN)`.";

    /** Neighbouring rows are read together, up to this many bytes. */
    private static final int RUN_BYTES = 1 << 16;

    /** The most values in one sample. */
    static final int MAX_WIDTH = 100_000_000;

    /** Checks a header's dimensions against the limits and the bytes that follow it. */
    static void check(String source, long[] dimensions, NumberType type, long available) throws IOException {
        String shape = Arrays.toString(dimensions);
        if (dimensions.length < 2
                || dimensions.length > 4
                || Arrays.stream(dimensions).anyMatch(size -> size < 1)) {
            throw new IOException(
                    "%s has the shape %s, but must hold one or more rows or images.".formatted(source, shape));
        }
        double width = Arrays.stream(dimensions).skip(1).asDoubleStream().reduce(1, (a, b) -> a * b);
        if (width * (double) dimensions[0] * type.bytes() > (double) available) {
            throw new IOException("%s is truncated: its header promises %s values, more than the file holds."
                    .formatted(source, shape));
        }
        if (width > MAX_WIDTH || dimensions[0] > Integer.MAX_VALUE) {
            throw new IOException("%s has the shape %s, past the limits of %d samples of %d values."
                    .formatted(source, shape, Integer.MAX_VALUE, MAX_WIDTH));
        }
    }

    int size() {
        return (int) dimensions[0];
    }

    int width() {
        return (int) Arrays.stream(dimensions).skip(1).reduce(1, (a, b) -> a * b);
    }

    /** Returns annotations that know each sample by its row. */
    Annotations numbered() {
        return Annotations.numbered(size())
                .withPlaces((row, column) -> "%s, row %d, column %d".formatted(source, row + 1, column + 1));
    }

    /** Returns rows or images that own the file and treat missing values as requested. If that fails, it is closed. */
    Samples samples(Annotations annotations, Request request) throws IOException {
        int[] stored =
                Arrays.stream(dimensions).skip(1).mapToInt(Math::toIntExact).toArray();
        int[] shape = channelsLast()
                ? new int[] {stored[2], stored[0], stored[1]}
                : dimensions.length == 3 ? new int[] {1, stored[0], stored[1]} : stored;
        Input input = Input.of(shape).with(request.reading(annotations.columns(), null));
        return new StoredValues(source, file, this::forEachRow, type.precision(), null, input, annotations)
                .samples(request);
    }

    /**
     * Does the same for an array of [samples, channels, time], or of [samples, time] for one channel.
     *
     * @param padded whether NaN in every channel at the end marks a shorter series, and not missing values
     */
    Samples series(boolean padded, Request request) throws IOException {
        int steps = (int) dimensions[dimensions.length - 1];
        int channels = width() / steps;
        int[] lengths = new int[size()];
        Arrays.fill(lengths, steps);
        try {
            if (dimensions.length > 3) {
                throw new IOException("%s has the shape %s, but signals are [samples, channels, time]."
                        .formatted(source, Arrays.toString(dimensions)));
            }
            if (padded) {
                forEachRow(
                        IntStream.range(0, size()).toArray(),
                        (row, values) -> lengths[row] = Series.length(values, 0, channels, steps));
            }
        } catch (IOException e) {
            file.close();
            throw e;
        }
        StoredValues.Source unpadded = (rows, consumer) -> forEachRow(rows, (index, values) -> {
            int length = lengths[rows[index]];
            double[] own = new double[channels * length];
            for (int channel = 0; channel < channels; channel++) {
                System.arraycopy(values, channel * steps, own, channel * length, length);
            }
            consumer.accept(index, own);
        });
        Input input = new Input.Series(channels, steps, request.reading(null, null));
        return new StoredValues(
                        source,
                        file,
                        unpadded,
                        type.precision(),
                        lengths,
                        input,
                        Annotations.ofSeries(source, size(), steps))
                .samples(request);
    }

    /** Fills the buffer up to its limit from the given element on, and returns it ready to be read. */
    ByteBuffer read(ByteBuffer buffer, long element) throws IOException {
        try {
            file.read(start + element * type.bytes(), buffer.array(), buffer.arrayOffset(), buffer.limit());
        } catch (EOFException e) {
            throw new IOException(source + " became shorter while it was being read.", e);
        }
        return buffer.rewind().order(order);
    }

    /** Rank 3 is grey images. Rank 4 has its channels first, unless only its last axis could be channels. */
    private boolean channelsLast() {
        return dimensions.length == 4 && dimensions[1] > 4 && dimensions[3] <= 4;
    }

    private void forEachRow(int[] rows, StoredValues.RowConsumer consumer) throws IOException {
        double[] values = new double[width()];
        int channels = channelsLast() ? (int) dimensions[3] : 1;
        int pixels = values.length / channels;
        int rowBytes = values.length * type.bytes();
        int longestRun = Math.max(1, Math.min(rows.length, RUN_BYTES / rowBytes));
        ByteBuffer buffer = ByteBuffer.allocate(longestRun * rowBytes);
        int next = 0;
        while (next < rows.length) {
            int run = 1;
            while (run < longestRun && next + run < rows.length && rows[next + run] == rows[next] + run) {
                run++;
            }
            read(buffer.limit(run * rowBytes), (long) rows[next] * values.length);
            while (buffer.hasRemaining()) {
                if (channels == 1) {
                    type.read(buffer, values);
                } else {
                    for (int i = 0; i < values.length; i++) {
                        values[i % channels * pixels + i / channels] = type.next(buffer);
                    }
                }
                consumer.accept(next++, values);
            }
        }
    }

    /** Takes the array as series if the settings or the training data say so. */
    Samples samples(Options options) throws IOException {

        boolean likely = options.trained() == null && options.anomalies() && dimensions.length == 3;
        // An anomaly model's series are equally long, so NaN at the end of one is a missing value.
        return options.signals() || options.trainedOnSignals() || likely
                ? series(!options.anomalies(), options.request())
                : samples(numbered(), options.request());
    }
}
