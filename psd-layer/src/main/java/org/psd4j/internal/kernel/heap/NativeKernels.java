package org.psd4j.internal.kernel.heap;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.NativeProducts.Kernel;
import org.psd4j.spi.NativeProducts.Shape;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread's native kernels and buffers. A shape is used only if the library gives the same bits as a plain loop. A
 * sum's order does not depend on its values, so one product of random values tells.
 */
final class NativeKernels {

    /** The widest kernel. Its right side stays in the second-level cache while all the tiles pass over it. */
    static final int STRIP = 128;

    private static final int MOST_KERNELS = 64;

    /** Buffers start on a cache line, so that no load touches two. */
    private static final int ALIGNMENT = 64;

    private static final Logger LOG = LoggerFactory.getLogger(NativeKernels.class);
    private static final ThreadLocal<NativeKernels> OWN = ThreadLocal.withInitial(NativeKernels::new);
    private static final Map<Shape, Integer> VERDICTS = new ConcurrentHashMap<>();

    private final Map<Shape, Kernel> kernels = new HashMap<>();
    private final Map<Use, ByteBuffer> buffers = new EnumMap<>(Use.class);

    /** What a buffer holds. */
    enum Use {
        LEFT,
        RIGHT,
        PACKED,
        RESULT
    }

    private NativeKernels() {}

    static Kernel of(NativeProducts library, Shape shape) {
        Map<Shape, Kernel> kernels = OWN.get().kernels;
        if (kernels.size() == MOST_KERNELS && !kernels.containsKey(shape)) {
            kernels.clear();
        }
        return kernels.computeIfAbsent(shape, library::kernel);
    }

    /** Returns this thread's buffer, with whatever its last user left in it. */
    static ByteBuffer buffer(Use use, int bytes) {
        return OWN.get()
                .buffers
                .compute(use, (any, kept) -> kept == null || kept.capacity() < bytes ? allocate(bytes) : kept);
    }

    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocateDirect(bytes + 2 * ALIGNMENT)
                .alignedSlice(ALIGNMENT)
                .order(ByteOrder.nativeOrder());
    }

    /** The shape of the strip that starts at this column of a right side. */
    static Shape strip(Shape whole, int first) {
        return new Shape(whole.depth(), Math.min(STRIP, whole.width() - first), whole.bytes());
    }

    /**
     * Returns how many bits of the left side's values the library multiplies exactly, in all strips of a right side, or
     * 0 if it cannot be used. For bytes that is 8 with VNNI. Older instructions overflow beyond 7.
     */
    static int exactBits(NativeProducts library, Shape whole) {
        return Math.min(
                verdict(library, strip(whole, 0)), verdict(library, strip(whole, (whole.width() - 1) / STRIP * STRIP)));
    }

    private static int verdict(NativeProducts library, Shape shape) {
        return VERDICTS.computeIfAbsent(shape, any -> {
            int bits = (shape.bytes() ? IntStream.of(8, 7) : IntStream.of(Float.SIZE))
                    .filter(tried -> isExact(of(library, shape), shape, tried))
                    .findFirst()
                    .orElse(0);
            LOG.debug("{} is exact to {} bits for {}.", library.name(), bits, shape);
            return bits;
        });
    }

    private static boolean isExact(Kernel kernel, Shape shape, int bits) {
        SplittableRandom random = new SplittableRandom(0);
        int depth = shape.depth();
        int width = shape.width();
        ByteBuffer rows = buffer(Use.LEFT, NativeProducts.TILE_ROWS * depth * shape.valueBytes());
        ByteBuffer weights = buffer(Use.RIGHT, depth * width * shape.valueBytes());
        ByteBuffer packed = buffer(Use.PACKED, kernel.packedBytes());
        ByteBuffer out = buffer(Use.RESULT, NativeProducts.TILE_ROWS * width * Float.BYTES);
        float[] left = fill(
                rows,
                NativeProducts.TILE_ROWS * depth,
                shape,
                () -> shape.bytes() ? random.nextInt(1 << bits) : random.nextDouble());
        float[] right = fill(
                weights,
                depth * width,
                shape,
                () -> shape.bytes() ? random.nextInt(-127, 128) : random.nextDouble(-1, 1));
        kernel.pack(weights, packed);
        kernel.multiply(rows, 1, packed, out);
        // Each column is checked in one row, and each row in several columns.
        return IntStream.range(0, Math.max(width, NativeProducts.TILE_ROWS)).allMatch(at -> {
            int row = at % NativeProducts.TILE_ROWS;
            int column = at % width;
            float sum = 0;
            for (int k = 0; k < depth; k++) {
                sum = Math.fma(left[row * depth + k], right[k * width + column], sum);
            }
            return sum == out.getFloat((row * width + column) * Float.BYTES);
        });
    }

    private static float[] fill(ByteBuffer buffer, int count, Shape shape, DoubleSupplier source) {
        float[] values = new float[count];
        for (int at = 0; at < count; at++) {
            values[at] = (float) source.getAsDouble();
            if (shape.bytes()) {
                buffer.put(at, (byte) values[at]);
            } else {
                buffer.putFloat(at * Float.BYTES, values[at]);
            }
        }
        return values;
    }
}
