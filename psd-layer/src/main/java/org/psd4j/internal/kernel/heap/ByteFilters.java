package org.psd4j.internal.kernel.heap;

import java.nio.ByteBuffer;
import org.psd4j.internal.kernel.heap.NativeKernels.Use;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.NativeProducts.Kernel;
import org.psd4j.spi.NativeProducts.Shape;
import org.psd4j.spi.Workers;

/** Filters w rounded to bytes ŵ, each by its own largest value, for estimating their products with many samples. */
final class ByteFilters {

    private final NativeProducts library;
    private final Shape whole;
    private final ByteBuffer[] strips;

    /** A sample's values are rounded to this many steps on each side of zero, and then shifted up by as many. */
    private final int levels;

    // For each filter: what one of its steps stands for, what the samples' shift adds, ‖w‖, and ‖w − ŵ‖.
    private final float[] steps;
    private final float[] shifts;
    private final float[] lengths;
    private final float[] errors;

    /**
     * A row after rounding.
     *
     * @param step what 1 stands for
     * @param error the length of what was lost
     */
    record Rounded(float step, int sum, float length, float error) {

        /** Outside this range a square could overflow or vanish, and the bounds would not hold. */
        boolean isModerate() {
            return step > 1e-12f && length < 1e12f;
        }
    }

    ByteFilters(NativeProducts library, HeapMatrix filters, int bits) {
        this.library = library;
        whole = shapeOf(filters);
        levels = (1 << (bits - 1)) - 1;
        steps = new float[whole.width()];
        shifts = new float[whole.width()];
        lengths = new float[whole.width()];
        errors = new float[whole.width()];
        strips = new ByteBuffer[StridedRows.ceilDiv(whole.width(), NativeKernels.STRIP)];
        Workers.forEachChunk(
                filters.rows(),
                NativeKernels.STRIP,
                (from, to) -> strips[from / NativeKernels.STRIP] = pack(filters, from, to));
    }

    static Shape shapeOf(HeapMatrix filters) {
        return new Shape(filters.stride(), Simd.padded(filters.rows()), true);
    }

    /** Writes the whole-number products of the rounded samples and filters, and returns how each sample was rounded. */
    Rounded[] multiply(HeapMatrix samples, int from, int to, float[] out) {
        int count = to - from;
        ByteBuffer rows = NativeKernels.buffer(Use.LEFT, (count + NativeProducts.TILE_ROWS) * whole.depth());
        byte[] line = new byte[whole.depth()];
        Rounded[] rounded = new Rounded[count];
        for (int row = 0; row < count; row++) {
            rounded[row] = round(samples, from + row, levels, levels, line);
            rows.put(row * line.length, line);
        }
        int[] outStarts = Strides.straight(whole.width()).offsets(0, count);
        for (int strip = 0; strip < strips.length; strip++) {
            Shape shape = NativeKernels.strip(whole, strip * NativeKernels.STRIP);
            NativeProduct.multiplyStrip(
                    NativeKernels.of(library, shape),
                    shape.width(),
                    rows,
                    count,
                    strips[strip],
                    out,
                    outStarts,
                    strip * NativeKernels.STRIP);
        }
        return rounded;
    }

    /**
     * Turns one sample's whole-number products into estimates of its float products, in place, and writes how far off
     * each may be: |x·w − x̂·ŵ| ≤ ‖x − x̂‖‖w‖ + ‖x̂‖‖w − ŵ‖.
     */
    void estimate(Rounded sample, float[] products, float[] margins) {
        float step = sample.step();
        // The float product is itself off by at most 2⁻²⁴‖x‖‖w‖ a term. Four times that covers the roundings here too.
        float error = sample.error() + (whole.depth() + 64) * 0x1p-22f * sample.length();
        float length = sample.length() + sample.error();
        for (int unit = 0; unit < steps.length; unit++) {
            products[unit] = (products[unit] - shifts[unit]) * steps[unit] * step;
        }
        for (int unit = 0; unit < steps.length; unit++) {
            margins[unit] = error * lengths[unit] + length * errors[unit];
        }
    }

    private ByteBuffer pack(HeapMatrix filters, int from, int to) {
        Shape shape = NativeKernels.strip(whole, from);
        byte[] line = new byte[shape.depth()];
        byte[] columns = new byte[shape.depth() * shape.width()];
        for (int unit = from; unit < to; unit++) {
            Rounded filter = round(filters, unit, Byte.MAX_VALUE, 0, line);
            for (int k = 0; k < line.length; k++) {
                columns[k * shape.width() + unit - from] = line[k];
            }
            // A filter that cannot be bounded is given so wide a margin that it is always scored in full.
            boolean bounded = filter.isModerate();
            steps[unit] = bounded ? filter.step() : 0;
            shifts[unit] = (float) levels * filter.sum();
            lengths[unit] = bounded ? filter.length() : 0;
            errors[unit] = bounded ? filter.error() : Float.POSITIVE_INFINITY;
        }
        Kernel kernel = NativeKernels.of(library, shape);
        ByteBuffer packed = NativeKernels.allocate(kernel.packedBytes());
        kernel.pack(NativeKernels.buffer(Use.RIGHT, columns.length).put(0, columns), packed);
        return packed;
    }

    private static Rounded round(HeapMatrix matrix, int row, int levels, int shift, byte[] out) {
        float[] values = matrix.data();
        int start = row * matrix.stride();
        // Magnitudes are ordered as their bits are, and whole numbers compare faster.
        int largest = 0;
        for (int k = 0; k < out.length; k++) {
            largest = Math.max(largest, Float.floatToRawIntBits(values[start + k]) & Integer.MAX_VALUE);
        }
        float step = Float.intBitsToFloat(largest) / levels;
        float inverse = 1 / step;
        int sum = 0;
        float square = 0;
        float lost = 0;
        for (int k = 0; k < out.length; k++) {
            float value = values[start + k];
            int level = (int) (value * inverse + (levels + 0.5f)) - levels;
            float error = value - level * step;
            out[k] = (byte) (level + shift);
            sum += level;
            square += value * value;
            lost += error * error;
        }
        float up = 1 + out.length * 0x1p-23f; // for the roundings of the two sums
        return new Rounded(step, sum, up * (float) Math.sqrt(square), up * (float) Math.sqrt(lost));
    }
}
