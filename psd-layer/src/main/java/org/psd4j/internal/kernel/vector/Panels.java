package org.psd4j.internal.kernel.vector;

import static org.psd4j.internal.kernel.vector.Simd.LANES;

/** The right side of a product, cut into strips of one tile's width, each stored without gaps. */
record Panels(float[] data, int rows, int stride) {
    /** Only AVX-512 is known from its width to have the registers for wide tiles. */
    private static final boolean WIDE_TILES = LANES >= 16;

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

    /** The width of the panel that starts at this column. */
    int widthAt(int column) {
        return WIDE_TILES && stride - column >= 4 * LANES ? 4 * LANES : 2 * LANES;
    }

    /** Where a row of the panel that starts at this column is. */
    int indexOf(int row, int column) {
        return column * rows + row * widthAt(column);
    }
}
