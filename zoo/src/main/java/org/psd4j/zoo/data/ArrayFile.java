package org.psd4j.zoo.data;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.spi.Series;

/**
 * Rows of numbers in a file, read where they lie.
 *
 * @param source the user's name for the data
 * @param start the position of the first value, in bytes
 * @param dimensions the number of samples, and then the shape of each
 * @param signals whether the samples are [channels, time], with NaN after the end of a shorter one
 */
record ArrayFile(
        String source,
        SharedFile file,
        long start,
        NumberType type,
        ByteOrder order,
        long[] dimensions,
        boolean signals) {
    static final String FILL_ADVICE = "Fill it in, remove the row, or use `missing(Missing.MEAN)`.";

    /** Neighbouring rows are read together, up to this many bytes. */
    private static final int RUN_BYTES = 1 << 16;

    /** The most values in one sample. */
    static final int MAX_WIDTH = 100_000_000;

    ArrayFile(String source, SharedFile file, long start, NumberType type, ByteOrder order, long[] dimensions) {
        this(source, file, start, type, order, dimensions, false);
    }

    /**
     * Takes the array as [samples, channels, time], or as [samples, time] of one channel. If it is neither, closes it.
     */
    ArrayFile asSignals() throws IOException {
        if (dimensions.length > 3) {
            file.close();
            throw new IOException("%s has the shape %s, but signals are [samples, channels, time]."
                    .formatted(source, Arrays.toString(dimensions)));
        }
        long[] shape = dimensions.length == 3 ? dimensions : new long[] {dimensions[0], 1, dimensions[1]};
        return new ArrayFile(source, file, start, type, order, shape, true);
    }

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

    /** How many neighbouring values of a sample belong to one feature. */
    private int steps() {
        return signals ? (int) dimensions[2] : 1;
    }

    /** Returns annotations that know each sample by its row. */
    Annotations numbered() {
        return Annotations.numbered(size())
                .withPlaces((row, column) -> signals
                        ? "%s, series %d, channel %d, step %d"
                                .formatted(source, row + 1, column / steps() + 1, column % steps() + 1)
                        : "%s, row %d, column %d".formatted(source, row + 1, column + 1));
    }

    /** Returns samples that own the file and treat missing values as requested. If that fails, the file is closed. */
    Samples samples(Annotations annotations, Request request) throws IOException {
        try {
            return filled(annotations, request.missing() == Missing.MEAN ? fillValues(annotations, request) : null);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Returns unlabelled samples that own the file, and refuse missing values. */
    Samples samples() {
        return filled(numbered(), null);
    }

    private Samples filled(Annotations annotations, double @Nullable [] fill) {
        int[] stored =
                Arrays.stream(dimensions).skip(1).mapToInt(Math::toIntExact).toArray();
        int[] shape = channelsLast()
                ? new int[] {stored[2], stored[0], stored[1]}
                : stored.length == 2 && !signals ? new int[] {1, stored[0], stored[1]} : stored;
        return new Samples(
                shape,
                new Storage((rows, as) -> read(rows, as, fill), type.precision(), fill, 0, file::close),
                annotations);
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

    private double[] fillValues(Annotations annotations, Request request) throws IOException {
        if (request.trained() == null) {
            return means(annotations);
        }
        double[] means = request.trainedMeans();
        if (means == null) {
            throw new IOException(("The missing values of %s cannot be filled in, because the training data's means"
                            + " were not recorded. Train with `missing(Missing.MEAN)`.")
                    .formatted(source));
        }
        return means;
    }

    private double[] means(Annotations annotations) throws IOException {
        double[] sums = new double[width() / steps()];
        long[] counts = new long[sums.length];
        forEachRow(IntStream.range(0, size()).toArray(), (row, values) -> {
            for (int feature = 0; feature < values.length; feature++) {
                if (Float.isFinite((float) values[feature])) {
                    sums[feature / steps()] += values[feature];
                    counts[feature / steps()]++;
                }
            }
        });
        for (int feature = 0; feature < sums.length; feature++) {
            if (counts[feature] == 0) {
                throw new IOException(annotations.place().apply(0, feature * steps())
                        + ": this value and all others of its column are missing, so it has no mean. Leave it out.");
            }
            sums[feature] /= (double) counts[feature];
        }
        return sums;
    }

    private INDArray read(int[] rows, DataType as, double @Nullable [] fill) {
        int width = width();
        int length = Math.multiplyExact(rows.length, width);
        boolean precise = as == DataType.DOUBLE;
        double[] doubles = new double[precise ? length : 0];
        float[] floats = new float[precise ? 0 : length];
        try {
            forEachRow(rows, (i, values) -> {
                int steps = steps();
                int end = signals ? Series.length(values, 0, width / steps, steps) : 1;
                for (int feature = 0; feature < width; feature++) {
                    double value = values[feature];
                    if (!Float.isFinite((float) value) && feature % steps < end) {
                        value = replacement(value, rows[i], feature, fill);
                    }
                    if (precise) {
                        doubles[i * width + feature] = value;
                    } else {
                        floats[i * width + feature] = (float) value;
                    }
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        return (precise ? Nd4j.createFromArray(doubles) : Nd4j.createFromArray(floats)).reshape(rows.length, width);
    }

    private double replacement(double value, int row, int feature, double @Nullable [] fill) throws IOException {
        if (Double.isNaN(value) && fill != null) {
            return fill[feature / steps()];
        }
        throw new IOException("%s: the value is %s"
                .formatted(
                        numbered().place().apply(row, feature),
                        Double.isNaN(value) ? "missing (NaN). " + FILL_ADVICE : (float) value + " as a float."));
    }

    /** Takes a row's place among those asked for, and its values with channels first, in an array that is reused. */
    private interface RowConsumer {
        void accept(int index, double[] values) throws IOException;
    }

    private void forEachRow(int[] rows, RowConsumer consumer) throws IOException {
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
}
