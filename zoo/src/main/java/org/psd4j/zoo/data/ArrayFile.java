package org.psd4j.zoo.data;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Rows of numbers in a file, read where they lie. The channel is closed when the samples are garbage collected.
 *
 * @param source the user's name for the data
 */
record ArrayFile(String source, FileChannel channel, long start, NumberType type, ByteOrder order, int width) {
    /** The most values in one sample. */
    static final int MAX_WIDTH = 100_000_000;

    /** Checks a header's dimensions against the limits and the bytes that follow it, and returns a sample's size. */
    static int checkedWidth(String source, long[] dimensions, NumberType type, long available) throws IOException {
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
        return (int) width;
    }

    /** Takes rank 3 as grey images, and rank 4 as channels first unless only its last axis could be channels. */
    Samples samples(long[] dimensions, Annotations annotations) {
        int[] shape =
                Arrays.stream(dimensions).skip(1).mapToInt(Math::toIntExact).toArray();
        if (shape.length == 3 && shape[0] > 4 && shape[2] <= 4) {
            return new Samples(
                    new int[] {shape[2], shape[0], shape[1]},
                    rows -> read(rows)
                            .reshape(rows.length, shape[0], shape[1], shape[2])
                            .permute(0, 3, 1, 2)
                            .dup('c'),
                    annotations);
        }
        return new Samples(shape.length == 2 ? new int[] {1, shape[0], shape[1]} : shape, this::read, annotations);
    }

    /** Fills a buffer from the given element on, and returns it ready to be read. */
    ByteBuffer fill(ByteBuffer buffer, long element) throws IOException {
        long position = start + element * type.bytes();
        while (buffer.hasRemaining()) {
            if (channel.read(buffer, position + buffer.position()) < 0) {
                throw new EOFException(source + " became shorter while it was being read.");
            }
        }
        return buffer.flip().order(order);
    }

    private INDArray read(int[] rows) {
        float[] values = new float[Math.multiplyExact(rows.length, width)];
        ByteBuffer buffer = ByteBuffer.allocate(width * type.bytes());
        try {
            for (int i = 0; i < rows.length; i++) {
                fill(buffer.clear(), (long) rows[i] * width);
                for (int column = 0; column < width; column++) {
                    float value = type.next(buffer);
                    if (!Float.isFinite(value)) {
                        throw new IOException("%s, row %d, column %d: the value is %s as a float."
                                .formatted(source, rows[i] + 1, column + 1, value));
                    }
                    values[i * width + column] = value;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        return Nd4j.createFromArray(values).reshape(rows.length, width);
    }
}
