package org.psd4j.internal.kernel;

/** The left side of a product: a matrix, or image patches that need not be written out. */
public interface Rows {

    int rows();

    Matrix times(Matrix right);

    /** Returns weightsᵀ · this: one weighted sum of these rows for each column of {@code weights}. */
    Matrix weightedSums(Matrix weights);

    /** Returns the given rows, which may repeat. */
    Matrix select(int[] rows);

    /** Returns the prediction for each row, or its absolute value. */
    Matrix predict(Predictor predictor, boolean absolute);

    /** Predicts and then pools. An implementation may never hold the full-size maps. */
    default Matrix predictPooled(Predictor predictor, boolean absolute, Regions regions) {
        return predict(predictor, absolute).pooled(regions);
    }
}
