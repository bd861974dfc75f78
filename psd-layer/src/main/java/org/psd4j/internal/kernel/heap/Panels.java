package org.psd4j.internal.kernel.heap;

import java.util.function.IntFunction;

/**
 * The right side of a product, cut into strips of one tile's width, each stored without gaps. The last may be narrower.
 */
record Panels(float[] data, int rows, int stride, NativeProduct natively) {
    /** So many rows of a panel stay in the first-level cache while its columns are written. */
    private static final int CACHED_ROWS = 64;

    private Panels(float[] data, int rows, int stride) {
        this(data, rows, stride, new NativeProduct());
    }

    /** Packs a matrix into a new one of the given arrays, unless it is a single panel already. */
    static Panels of(HeapMatrix matrix, IntFunction<float[]> arrays) {
        Panels unpacked = new Panels(matrix.data(), matrix.rows(), matrix.stride());
        if (unpacked.width() == matrix.stride()) {
            return unpacked;
        }
        Panels packed = new Panels(arrays.apply(matrix.data().length), matrix.rows(), matrix.stride());
        matrix.inBands((from, to) -> packed.copy(matrix, from, to));
        return packed;
    }

    static Panels ofTransposed(HeapMatrix matrix) {
        int stride = Simd.padded(matrix.rows());
        Panels packed = new Panels(new float[Math.multiplyExact(matrix.columns(), stride)], matrix.columns(), stride);
        matrix.inBands((from, to) -> packed.copyTransposed(matrix, from, to));
        return packed;
    }

    /** Takes up some rows of the matrix that these panels hold. */
    void copy(HeapMatrix matrix, int from, int to) {
        for (int column = 0; data != matrix.data() && column < stride; column += width()) {
            int width = widthAt(column);
            for (int row = from, at = indexOf(from, column); row < to; row++, at += width) {
                System.arraycopy(matrix.data(), row * stride + column, data, at, width);
            }
        }
    }

    /** Takes up some rows of the matrix whose transpose these panels hold. */
    void copyTransposed(HeapMatrix matrix, int from, int to) {
        int width = width();
        for (int depth = 0; depth < rows; depth += CACHED_ROWS) {
            int count = Math.min(CACHED_ROWS, rows - depth);
            for (int first = from, end; first < to; first = end) {
                int start = first - first % width;
                end = Math.min(Math.min(to, first + 4), start + width);
                int at = indexOf(depth, start) + first - start;
                interleave(matrix, first * matrix.stride() + depth, end - first, count, at, widthAt(start));
            }
        }
    }

    /** Writes {@code count} values from each of up to four rows of a matrix as neighbouring columns of a panel. */
    private void interleave(HeapMatrix matrix, int from, int lines, int count, int at, int width) {
        float[] values = matrix.data();
        int step = matrix.stride();
        if (lines == 4) {
            for (int k = from, to = at; k < from + count; k++, to += width) {
                data[to] = values[k];
                data[to + 1] = values[k + step];
                data[to + 2] = values[k + 2 * step];
                data[to + 3] = values[k + 3 * step];
            }
            return;
        }
        for (int line = 0; line < lines; line++) {
            for (int k = 0; k < count; k++) {
                data[at + line + k * width] = values[from + line * step + k];
            }
        }
    }

    /** The width of the panel that starts at this column. */
    int widthAt(int column) {
        return Math.min(width(), stride - column);
    }

    private int width() {
        return Loops.PRODUCTS.panelWidth(stride);
    }

    /** Where a value is. */
    int indexOf(int row, int column) {
        int start = column - column % width();
        return start * rows + row * widthAt(start) + column - start;
    }
}
