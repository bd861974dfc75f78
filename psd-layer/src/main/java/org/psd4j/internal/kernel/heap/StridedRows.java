package org.psd4j.internal.kernel.heap;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.spi.NativeProducts;
import org.psd4j.spi.Workers;

/**
 * The left side of a product, read in place: value (i, k) is at {@code down.offset(i) + across.offset(k)}. One
 * description covers a matrix, its transpose and the patches of images, so one product serves them all.
 */
record StridedRows(float[] data, int rows, Strides down, int columns, Strides across) implements Rows {
    /** A multiple of both tiles' heights. */
    static final int TILE_ROWS = 12;

    /** Smaller blocks of a symmetric product would leave out more, and reuse the right side less. */
    private static final int SYMMETRIC_ROWS = 2 * TILE_ROWS;

    /** Fewer multiplications than this are over before a second thread can help. */
    private static final long PARALLEL_WORK = 1 << 19;

    /** For a right side that is data, and not worth keeping packed. */
    HeapMatrix times(Matrix right) {
        return times(Panels.of((HeapMatrix) right, length -> Arena.array(length, false)), right.columns(), null);
    }

    @Override
    public HeapMatrix timesTransposed(Matrix filters) {
        return filtered(filters, null);
    }

    private HeapMatrix filtered(Matrix filters, @Nullable Nonlinearity nonlinearity) {
        return times(((HeapMatrix) filters).transposedPanels(), filters.rows(), nonlinearity);
    }

    /** Applies any nonlinearity to each block of the product while it is still in the cache. */
    private HeapMatrix times(Panels panels, int width, @Nullable Nonlinearity nonlinearity) {
        HeapMatrix result = HeapMatrix.unfilled(rows, width);
        forEachBlock(panels.stride(), (from, to) -> {
            multiply(from, to, panels, result.data(), from * result.stride());
            if (nonlinearity != null) {
                nonlinearity.apply(result.data(), result.data(), from * result.stride(), to * result.stride());
            }
        });
        return result;
    }

    /** Multiplies by this matrix's own transpose. Most of what lies above the diagonal is copied from below it. */
    HeapMatrix symmetricProduct(Panels transposed) {
        HeapMatrix result = new HeapMatrix(rows, rows);
        float[] out = result.data();
        int stride = result.stride();
        int block = threadsFor(stride) == 1 && rows <= 4 * SYMMETRIC_ROWS ? rows : SYMMETRIC_ROWS;
        // The longest rows go first, so that the threads end together.
        Workers.forEachChunk(rows, block, (first, end) -> {
            int from = rows - end;
            multiply(from, rows - first, transposed, Simd.padded(rows - first), out, from * stride);
        });
        for (int row = 0; block < rows && row < rows; row++) {
            for (int column = row + 1; column < rows; column++) {
                out[row * stride + column] = out[column * stride + row];
            }
        }
        return result;
    }

    @Override
    public Matrix weightedSums(Matrix weights) {
        return transposed().times(weights).transposed();
    }

    @Override
    public Matrix select(int[] chosen) {
        HeapMatrix result = new HeapMatrix(chosen.length, columns);
        float[] out = result.data();
        int[] steps = across.offsets(0, columns);
        for (int row = 0; row < chosen.length; row++) {
            int start = down.offset(chosen[row]);
            int at = row * result.stride();
            for (int k = 0; k < columns; k++) {
                out[at + k] = data[start + steps[k]];
            }
        }
        return result;
    }

    @Override
    public Matrix activate(FusedPredictor activation) {
        return filtered(activation.filters(), Nonlinearity.of(activation));
    }

    StridedRows transposed() {
        return new StridedRows(data, columns, across, rows, down);
    }

    /** Writes the product of rows {@code from} up to {@code to} to {@code out}, starting at {@code outAt}. */
    void multiply(int from, int to, Panels right, float[] out, int outAt) {
        multiply(from, to, right, right.stride(), out, outAt);
    }

    /**
     * Writes the product of the {@code count} rows that begin at {@code starts}. Both tables need room for a tile more.
     */
    void multiply(int[] starts, int[] outStarts, int count, Panels right, float[] out) {
        Arrays.fill(starts, count, count + TILE_ROWS, starts[count - 1]);
        Arrays.fill(outStarts, count, count + TILE_ROWS, outStarts[count - 1]);
        multiply(starts, outStarts, count, right, right.stride(), out, 0);
    }

    private void multiply(int from, int to, Panels right, int width, float[] out, int outAt) {
        int count = to - from;
        multiply(
                down.offsets(from, to, count + TILE_ROWS),
                Strides.straight(right.stride()).offsets(0, count, count + TILE_ROWS),
                count,
                right,
                width,
                out,
                outAt);
    }

    /** Rows too few for threads to share are cut by columns. */
    private void multiply(int[] starts, int[] outStarts, int count, Panels right, int width, float[] out, int outAt) {
        if (right.natively().multiply(this, starts, outStarts, count, right, width, out, outAt)) {
            return;
        }
        int threads = rows <= TILE_ROWS ? threadsFor(width) : 1;
        Workers.forEachChunk(
                width,
                ceilDiv(ceilDiv(width, threads), 4 * Simd.LANES) * 4 * Simd.LANES,
                (from, to) -> Loops.PRODUCTS.multiply(this, starts, outStarts, count, right, from, to, out, outAt));
    }

    /** Cuts up a product of this width. No row's sums depend on its block, so blocks may follow the thread count. */
    void forEachBlock(int width, Workers.Chunk work) {
        int threads = threadsFor(width);
        int tile = rows < 4 * NativeProducts.TILE_ROWS * threads ? TILE_ROWS / 2 : NativeProducts.TILE_ROWS;
        int blocks = ceilDiv(ceilDiv(rows, Loops.PRODUCTS.blockRows()), threads) * threads;
        Workers.forEachChunk(rows, ceilDiv(ceilDiv(rows, blocks), tile) * tile, work);
    }

    private int threadsFor(int width) {
        return (long) rows * columns * width < PARALLEL_WORK ? 1 : Workers.available();
    }

    static int ceilDiv(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
