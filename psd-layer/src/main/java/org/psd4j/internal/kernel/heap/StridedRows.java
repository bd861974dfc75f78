package org.psd4j.internal.kernel.heap;

import java.util.Arrays;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.spi.Workers;

/**
 * The left side of a product, read in place: value (i, k) is at {@code down.offset(i) + across.offset(k)}. One
 * description covers a matrix, its transpose and the patches of images, so one product serves them all.
 */
record StridedRows(float[] data, int rows, Strides down, int columns, Strides across) implements Rows {
    /** A multiple of both tiles' heights. */
    private static final int TILE_ROWS = 12;

    /** Fewer multiplications than this are over before a second thread can help. */
    private static final long PARALLEL_WORK = 1 << 19;

    HeapMatrix times(Matrix right) {
        return times(((HeapMatrix) right).panels(), right.columns());
    }

    @Override
    public HeapMatrix timesTransposed(Matrix filters) {
        return times(((HeapMatrix) filters).transposedPanels(), filters.rows());
    }

    private HeapMatrix times(Panels panels, int width) {
        HeapMatrix result = HeapMatrix.unfilled(rows, width);
        forEachBlock(panels, (from, to) -> multiply(from, to, panels, result.data(), from * result.stride()));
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
        Panels weights = ((HeapMatrix) activation.filters()).transposedPanels();
        Nonlinearity nonlinearity = Nonlinearity.of(activation);
        HeapMatrix result = HeapMatrix.unfilled(rows, activation.filters().rows());
        forEachBlock(weights, (from, to) -> {
            multiply(from, to, weights, result.data(), from * result.stride());
            nonlinearity.apply(result.data(), result.data(), from * result.stride(), to * result.stride());
        });
        return result;
    }

    StridedRows transposed() {
        return new StridedRows(data, columns, across, rows, down);
    }

    /** Writes the product of rows {@code from} up to {@code to} to {@code out}, starting at {@code outAt}. */
    void multiply(int from, int to, Panels right, float[] out, int outAt) {
        int count = to - from;
        Loops.PRODUCTS.multiply(
                this,
                down.offsets(from, to, count + TILE_ROWS),
                Strides.straight(right.stride()).offsets(0, count, count + TILE_ROWS),
                count,
                right,
                out,
                outAt);
    }

    /** Writes each row of the product that is not {@code skipped} to the same row of {@code out}. */
    void multiplyExcept(boolean[] skipped, Panels right, float[] out) {
        forEachBlock(right, (from, to) -> {
            int[] starts = new int[to - from + TILE_ROWS];
            int[] outStarts = new int[starts.length];
            int count = 0;
            for (int row = from; row < to; row++) {
                if (!skipped[row]) {
                    starts[count] = down.offset(row);
                    outStarts[count++] = row * right.stride();
                }
            }
            if (count > 0) {
                Arrays.fill(starts, count, count + TILE_ROWS, starts[count - 1]);
                Arrays.fill(outStarts, count, count + TILE_ROWS, outStarts[count - 1]);
                Loops.PRODUCTS.multiply(this, starts, outStarts, count, right, out, 0);
            }
        });
    }

    /** No row's sums depend on its block, so blocks may follow the thread count. */
    private void forEachBlock(Panels right, Workers.Chunk work) {
        int threads = (long) rows * columns * right.stride() < PARALLEL_WORK ? 1 : Workers.available();
        int blocks = ceilDiv(ceilDiv(rows, Loops.PRODUCTS.blockRows()), threads) * threads;
        Workers.forEachChunk(rows, ceilDiv(ceilDiv(rows, blocks), TILE_ROWS) * TILE_ROWS, work);
    }

    static int ceilDiv(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
