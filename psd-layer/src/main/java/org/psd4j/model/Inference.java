package org.psd4j.model;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;
import org.psd4j.SparseCodes;

/** The ways to find a sample's code. */
public enum Inference {
    /** The layer's forward pass; see {@link PsdCoder#predictCodes}. */
    PREDICTOR,

    /** See {@link PsdCoder#optimalCodes}. */
    OPTIMAL,

    /** See {@link PsdCoder#exactCodes(INDArray)}. For a top-k layer, this is orthogonal matching pursuit. */
    EXACT,

    /** The predictor's units, with least-squares values; see {@link PsdCoder#refit}. */
    REFIT;

    INDArray codes(PsdCoder coder, INDArray input) {
        return switch (this) {
            case PREDICTOR -> coder.predictCodes(input);
            case OPTIMAL -> coder.optimalCodes(input);
            case EXACT -> coder.exactCodes(input);
            case REFIT -> coder.refitCodes(input);
        };
    }

    /** Keeps each row's largest values, before any refit. */
    SparseCodes sparseCodes(PsdCoder coder, INDArray input, int most) {
        return switch (this) {
            case PREDICTOR -> coder.sparseCodes(input).largest(most);
            case OPTIMAL -> coder.sparseOptimalCodes(input).largest(most);
            case EXACT -> coder.sparseExactCodes(input).largest(most);
            case REFIT -> coder.refit(coder.sparseCodes(input).largest(most), input);
        };
    }
}
