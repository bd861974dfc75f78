package org.psd4j.internal.kernel.heap;

import org.jspecify.annotations.Nullable;

/** The right side of a product, cut into strips of one tile's width, each stored without gaps. */
record Panels(float[] data, int rows, int stride) {

    static Panels of(HeapMatrix matrix) {
        Panels unpacked = new Panels(matrix.data(), matrix.rows(), matrix.stride());
        if (unpacked.widthAt(0) == matrix.stride()) {
            return unpacked;
        }
        float[] packed = new float[matrix.data().length];
        matrix.inBands((from, to) -> {
            for (int column = 0; column < matrix.stride(); column += unpacked.widthAt(column)) {
                int width = unpacked.widthAt(column);
                for (int row = from; row < to; row++) {
                    System.arraycopy(
                            matrix.data(),
                            row * matrix.stride() + column,
                            packed,
                            unpacked.indexOf(row, column),
                            width);
                }
            }
        });
        return new Panels(packed, matrix.rows(), matrix.stride());
    }

    /** Packs the transpose of a matrix, into an array from an earlier call if there is one. */
    static Panels ofTransposed(HeapMatrix matrix, float @Nullable [] spare) {
        int stride = Simd.padded(matrix.rows());
        Panels packed = new Panels(
                spare != null ? spare : new float[Math.multiplyExact(matrix.columns(), stride)],
                matrix.columns(),
                stride);
        matrix.inBands((from, to) -> {
            for (int first = from, end; first < to; first = end) {
                int start = packed.startOf(first);
                end = Math.min(Math.min(to, first + 4), start + packed.widthAt(start));
                packed.interleave(matrix, first, end, packed.indexOf(0, start) + first - start, packed.widthAt(start));
            }
        });
        return packed;
    }

    /** Writes up to four rows of a matrix as neighbouring columns of a panel. */
    private void interleave(HeapMatrix matrix, int first, int end, int at, int width) {
        float[] values = matrix.data();
        int step = matrix.stride();
        if (end - first == 4) {
            for (int k = first * step, last = k + rows, to = at; k < last; k++, to += width) {
                data[to] = values[k];
                data[to + 1] = values[k + step];
                data[to + 2] = values[k + 2 * step];
                data[to + 3] = values[k + 3 * step];
            }
            return;
        }
        for (int row = first; row < end; row++) {
            for (int k = 0; k < rows; k++) {
                data[at + row - first + k * width] = values[row * step + k];
            }
        }
    }

    /** The first column of the panel that holds this one. */
    private int startOf(int column) {
        return column - column % widthAt(column);
    }

    /** The width of the panel that holds this column. */
    int widthAt(int column) {
        return Loops.PRODUCTS.panelWidth(column, stride);
    }

    /** Where a row of the panel that starts at this column is. */
    int indexOf(int row, int column) {
        return column * rows + row * widthAt(column);
    }
}
