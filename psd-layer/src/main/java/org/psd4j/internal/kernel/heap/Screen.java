package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.Workers;

/**
 * Finds each sample's strongest units without most of their float products. It bounds every unit's score from a product
 * of bytes, scores the most promising units in float, and then only those whose bound reaches the least of these. The
 * units and their sums are, bit for bit, those of the whole float product.
 */
final class Screen {

    /** With fewer units for each one wanted, too many survive. Each bit that the samples lose doubles this. */
    private static final int UNITS_PER_WANTED = 64;

    /** With fewer inputs, bounding a unit costs nearly as much as scoring it. */
    private static final int LEAST_INPUTS = 256;

    private static final int MOST_INPUTS = 4096;
    private static final int LEAST_UNITS = 1024;

    /** A single unit's float product costs about this many times its share of a whole one. */
    private static final int UNITS_PER_SURVIVOR = 16;

    private static final int BLOCK_ROWS = 4 * NativeProducts.TILE_ROWS;

    /** This many sums are taken side by side, since each step of one must wait for its last. */
    private static final int ABREAST = 8;

    private final HeapMatrix filters;
    private final ByteFilters bytes;
    private final float[] bias;
    private final float[] gain;
    private final boolean signed;

    private Screen(HeapMatrix filters, ByteFilters bytes, Matrix bias, Matrix gain, boolean signed) {
        this.filters = filters;
        this.bytes = bytes;
        this.bias = HeapMatrix.dataOf(bias);
        this.gain = HeapMatrix.dataOf(gain);
        this.signed = signed;
    }

    /** Returns a screen for picking {@code count} units for each of so many rows, or null if none would pay. */
    static @Nullable Screen of(HeapMatrix filters, Matrix bias, Matrix gain, boolean signed, int rows, int count) {
        if (rows < NativeProducts.TILE_ROWS / 2
                || filters.columns() < LEAST_INPUTS
                || filters.columns() > MOST_INPUTS
                || filters.rows() < Math.max(LEAST_UNITS, UNITS_PER_WANTED * count)) {
            return null;
        }
        NativeProducts library = NativeLibrary.offer((long) rows * filters.data().length);
        int bits = library == null ? 0 : NativeKernels.exactBits(library, ByteFilters.shapeOf(filters));
        if (library == null || bits == 0 || filters.rows() < (UNITS_PER_WANTED * count) << (Byte.SIZE - bits)) {
            return null;
        }
        ByteFilters bytes = filters.packed().bytes(rows, () -> new ByteFilters(library, filters, bits));
        return bytes == null ? null : new Screen(filters, bytes, bias, gain, signed);
    }

    /**
     * Fills the last {@code count} places in each row of the codes, and the sums of all its places.
     *
     * @return the rows that it left, since their bounds were too loose
     */
    int[] fill(HeapMatrix samples, SparseMatrix codes, int count) {
        boolean[] filled = new boolean[samples.rows()];
        Workers.forEachChunk(
                samples.rows(),
                BLOCK_ROWS,
                (from, to) -> Arena.MEMORY.run(() -> {
                    float[] products =
                            HeapMatrix.unfilled(to - from, filters.rows()).data();
                    ByteFilters.Rounded[] rounded = bytes.multiply(samples, from, to, products);
                    Search search = new Search(samples, codes, count);
                    for (int row = from; row < to; row++) {
                        filled[row] = rounded[row - from].isModerate()
                                && search.run(row, rounded[row - from], products, (row - from) * bias.length);
                    }
                }));
        return IntStream.range(0, filled.length).filter(row -> !filled[row]).toArray();
    }

    /** One thread's work on one row after another. */
    private final class Search {

        private final HeapMatrix samples;
        private final Support support;
        private final HeapMatrix result;
        private final int count;
        private final int taken;
        private final Selection selection;
        private final float[] bounds = new float[bias.length];
        private final float[] margins = new float[bias.length];

        /** The units that get a float product: those taken before, the most promising, and then the other survivors. */
        private final int[] units;

        private final float[] sums;
        private final long[] ranking;

        Search(HeapMatrix samples, SparseMatrix codes, int count) {
            this.samples = samples;
            this.count = count;
            support = codes.support();
            result = (HeapMatrix) codes.values();
            taken = support.active() - count;
            selection = new Selection(count, bias.length);
            ranking = new long[support.active() + filters.rows() / UNITS_PER_SURVIVOR];
            units = new int[ranking.length + ABREAST];
            sums = new float[units.length];
        }

        boolean run(int row, ByteFilters.Rounded sample, float[] products, int at) {
            int active = support.active();
            System.arraycopy(products, at, bounds, 0, bounds.length);
            bytes.estimate(sample, bounds, margins);
            bound(bounds, margins);
            System.arraycopy(support.indices(), row * active, units, 0, taken);
            exclude(0, taken);
            selection.pick(bounds, units, taken);
            exclude(taken, active);
            multiply(row, 0, active);
            float floor = Float.POSITIVE_INFINITY;
            for (int place = taken; place < active; place++) {
                floor = Math.min(floor, score(place));
            }
            int end = Float.isFinite(floor) ? survivors(floor) : -1;
            if (end >= 0) {
                multiply(row, active, end);
                write(row, floor, end);
            }
            return end >= 0;
        }

        private void exclude(int from, int to) {
            for (int place = from; place < to; place++) {
                bounds[units[place]] = Float.NEGATIVE_INFINITY;
            }
        }

        /** Lists the other units that may reach the floor, and returns where they end, or −1 if they are too many. */
        private int survivors(float floor) {
            int end = support.active();
            float below = Math.nextDown(floor);
            for (int start = 0;
                    start < bounds.length;
                    start = Loops.ROWS.nextAbove(bounds, start + LANES, bounds.length, below)) {
                for (int unit = start; unit < start + LANES; unit++) {
                    if (bounds[unit] >= floor) {
                        if (end == ranking.length) {
                            return -1;
                        }
                        units[end++] = unit;
                    }
                }
            }
            return end;
        }

        /** Writes the best units in order. Of equals, the first wins. */
        private void write(int row, float floor, int end) {
            int ranked = 0;
            for (int place = taken; place < end; place++) {
                float score = score(place);
                if (score >= floor) {
                    int bits = Float.floatToRawIntBits(score);
                    ranking[ranked++] =
                            (long) ~(bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << Integer.SIZE | units[place];
                    margins[units[place]] = sums[place]; // the margins are spent, and have a place for each unit
                }
            }
            Arrays.sort(ranking, 0, ranked);
            System.arraycopy(sums, 0, result.data(), row * result.stride(), taken);
            for (int rank = 0; rank < count; rank++) {
                support.indices()[row * support.active() + taken + rank] = (int) ranking[rank];
                result.data()[row * result.stride() + taken + rank] = margins[(int) ranking[rank]];
            }
        }

        private float score(int place) {
            float score = (sums[place] + bias[units[place]]) * gain[units[place]];
            return signed ? Math.abs(score) : score + 0f; // never −0, which would rank below +0
        }

        /** Takes the float products of some listed units, each in the order that the whole product has. */
        private void multiply(int row, int from, int to) {
            for (int place = from; place < to; place += ABREAST) {
                abreast(samples.data(), row * samples.stride(), units, place, sums);
            }
        }
    }

    /**
     * Turns estimated sums, in place, into scores that no unit exceeds. The last terms allow for the score's rounding.
     */
    private void bound(float[] sums, float[] margins) {
        for (int unit = 0; unit < bias.length; unit++) {
            margins[unit] =
                    (margins[unit] + 0x1p-20f * Math.abs(bias[unit])) * (Math.abs(gain[unit]) + Float.MIN_NORMAL)
                            + Float.MIN_NORMAL;
        }
        Loops.ROWS.respond(sums, 0, bias, gain, signed, sums);
        Loops.FLAT.plus(sums, 1, margins, sums, 0, bias.length);
        Arrays.fill(sums, filters.rows(), bias.length, Float.NEGATIVE_INFINITY);
    }

    private void abreast(float[] x, int at, int[] units, int first, float[] sums) {
        float[] w = filters.data();
        int stride = filters.stride();
        int w0 = units[first] * stride;
        int w1 = units[first + 1] * stride;
        int w2 = units[first + 2] * stride;
        int w3 = units[first + 3] * stride;
        int w4 = units[first + 4] * stride;
        int w5 = units[first + 5] * stride;
        int w6 = units[first + 6] * stride;
        int w7 = units[first + 7] * stride;
        float s0 = 0;
        float s1 = 0;
        float s2 = 0;
        float s3 = 0;
        float s4 = 0;
        float s5 = 0;
        float s6 = 0;
        float s7 = 0;

        for (int k = 0; k < stride; k++) {
            float value = x[at + k];
            s0 = Math.fma(value, w[w0 + k], s0);
            s1 = Math.fma(value, w[w1 + k], s1);
            s2 = Math.fma(value, w[w2 + k], s2);
            s3 = Math.fma(value, w[w3 + k], s3);
            s4 = Math.fma(value, w[w4 + k], s4);
            s5 = Math.fma(value, w[w5 + k], s5);
            s6 = Math.fma(value, w[w6 + k], s6);
            s7 = Math.fma(value, w[w7 + k], s7);
        }
        sums[first] = s0;
        sums[first + 1] = s1;
        sums[first + 2] = s2;
        sums[first + 3] = s3;
        sums[first + 4] = s4;
        sums[first + 5] = s5;
        sums[first + 6] = s6;
        sums[first + 7] = s7;
    }
}
