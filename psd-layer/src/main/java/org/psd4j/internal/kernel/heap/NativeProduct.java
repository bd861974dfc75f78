package org.psd4j.internal.kernel.heap;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.psd4j.internal.kernel.Jvm;
import org.psd4j.internal.kernel.heap.NativeKernels.Use;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.NativeProducts.Kernel;
import org.psd4j.spi.NativeProducts.Shape;

/** Gives products with one right side to the native library, where that is faster. The bits are the same either way. */
final class NativeProduct {

    /** With fewer rows, most of a tile would be padding. */
    private static final int LEAST_ROWS = NativeProducts.TILE_ROWS / 2;

    private static final int LEAST_DEPTH = 16;

    /** Below this depth or width, copying costs the library its lead over the Vector API. */
    private static final int LEAST_SIZE_WITH_VECTORS = 128;

    /** A right side that has multiplied this many rows is likely to stay, so its packed form is kept. */
    private static final int ROWS_TO_KEEP = 8192;

    /** The most values of a left side, which bounds each thread's buffers. */
    private static final int MOST_LEFT = 1 << 20;

    private static final int MOST_DEPTH = 4096;

    private final AtomicLong rowsSeen = new AtomicLong();
    private final Map<Integer, ByteBuffer> strips = new ConcurrentHashMap<>();

    /** Call this when the right side changes. */
    void forget() {
        rowsSeen.set(0);
        strips.clear();
    }

    /** Does the work of {@link Products#multiply} on the first {@code width} columns, or else returns false. */
    boolean multiply(
            StridedRows left,
            int[] starts,
            int[] outStarts,
            int count,
            Panels right,
            int width,
            float[] out,
            int outAt) {
        int depth = left.columns();
        if (count < LEAST_ROWS
                || depth < LEAST_DEPTH
                || depth > MOST_DEPTH
                || count * depth > MOST_LEFT
                || (Jvm.hasVectors() && Math.min(depth, right.stride()) < LEAST_SIZE_WITH_VECTORS)) {
            return false;
        }
        boolean keeps = rowsSeen.addAndGet(count) > ROWS_TO_KEEP;
        // Only the plain loops are slow enough to be worth packing the right side for a single use.
        NativeProducts library = keeps || !Jvm.hasVectors() ? NativeLibrary.offer((long) count * depth * width) : null;
        Shape whole = new Shape(depth, right.stride(), false);
        if (library == null || NativeKernels.exactBits(library, whole) == 0) {
            return false;
        }
        int tiles = StridedRows.ceilDiv(count, NativeProducts.TILE_ROWS);
        ByteBuffer rows = NativeKernels.buffer(Use.LEFT, tiles * NativeProducts.TILE_ROWS * depth * Float.BYTES);
        copy(left, starts, count, rows.asFloatBuffer());
        // What was left in the last tile could be subnormal, which is slow to multiply.
        for (int row = count; row < tiles * NativeProducts.TILE_ROWS; row++) {
            rows.put(row * depth * Float.BYTES, rows, 0, depth * Float.BYTES);
        }
        for (int first = 0; first < width; first += NativeKernels.STRIP) {
            Shape strip = NativeKernels.strip(whole, first);
            Kernel kernel = NativeKernels.of(library, strip);
            ByteBuffer packed = keeps
                    ? strips.computeIfAbsent(
                            first,
                            column -> pack(kernel, right, column, strip, NativeKernels.allocate(kernel.packedBytes())))
                    : pack(kernel, right, first, strip, NativeKernels.buffer(Use.PACKED, kernel.packedBytes()));
            multiplyStrip(kernel, strip.width(), rows, count, packed, out, outStarts, outAt + first);
        }
        return true;
    }

    /** Multiplies {@code count} rows by a packed strip, and writes each result at {@code outAt + outStarts[row]}. */
    static void multiplyStrip(
            Kernel kernel,
            int width,
            ByteBuffer rows,
            int count,
            ByteBuffer packed,
            float[] out,
            int[] outStarts,
            int outAt) {
        int tiles = StridedRows.ceilDiv(count, NativeProducts.TILE_ROWS);
        ByteBuffer result = NativeKernels.buffer(Use.RESULT, tiles * NativeProducts.TILE_ROWS * width * Float.BYTES);
        kernel.multiply(rows, tiles, packed, result);
        FloatBuffer sums = result.asFloatBuffer();
        int run = outStarts[count - 1] - outStarts[0] == (count - 1) * width ? count : 1;
        for (int row = 0; row < count; row += run) {
            sums.get(row * width, out, outAt + outStarts[row], run * width);
        }
    }

    private static void copy(StridedRows left, int[] starts, int count, FloatBuffer rows) {
        int depth = left.columns();
        int[] steps = left.across().offsets(0, depth);
        float[] data = left.data();
        if (Strides.runAt(steps, 0) == depth) {
            for (int row = 0; row < count; row++) {
                rows.put(row * depth, data, starts[row] + steps[0], depth);
            }
            return;
        }
        float[] line = Scratch.PACKED_ROWS.atLeast(depth);
        for (int row = 0; row < count; row++) {
            gather(data, starts[row], steps, line);
            rows.put(row * depth, line, 0, depth);
        }
    }

    private static void gather(float[] data, int start, int[] steps, float[] line) {
        for (int k = 0; k < steps.length; k++) {
            line[k] = data[start + steps[k]];
        }
    }

    private static ByteBuffer pack(Kernel kernel, Panels right, int first, Shape strip, ByteBuffer packed) {
        ByteBuffer plain = NativeKernels.buffer(Use.RIGHT, strip.depth() * strip.width() * Float.BYTES);
        FloatBuffer values = plain.asFloatBuffer();
        for (int column = 0, run; column < strip.width(); column += run) {
            run = Math.min(right.widthAt(first + column), strip.width() - column);
            for (int k = 0; k < strip.depth(); k++) {
                values.put(k * strip.width() + column, right.data(), right.indexOf(k, first + column), run);
            }
        }
        kernel.pack(plain, packed);
        return packed;
    }
}
