package org.psd4j.internal.kernel;

import java.util.stream.IntStream;

/** The left side of a product: a matrix, or image patches that need not be written out. */
public interface Rows {
    int rows();

    /** Returns this · filtersᵀ: the dot product of each row with each filter. */
    Matrix timesTransposed(Matrix filters);

    /** Returns weightsᵀ · this: one weighted sum of these rows for each column of {@code weights}. */
    Matrix weightedSums(Matrix weights);

    /** Returns the given rows, which may repeat. */
    Matrix select(int[] rows);

    /** Writes all the rows out. */
    default Matrix dense() {
        return select(IntStream.range(0, rows()).toArray());
    }

    /** Multiplies each row by its own factor. */
    default Rows scaleRows(double[] factors) {
        return dense().scaleRows(factors);
    }

    /** Returns each row's mean square, once each run of {@code group} neighbouring values has lost its mean. */
    default double[] variances(int group) {
        Matrix centred = dense().centredGroups(group);
        return Vectors.map(centred.rowDots(centred), square -> square / centred.columns());
    }

    Matrix activate(FusedPredictor activation);

    /** Activates and then pools. An implementation may never hold the full-size maps. */
    default Matrix activatePooled(FusedPredictor activation, Regions regions) {
        return activate(activation).pooled(regions);
    }
}
