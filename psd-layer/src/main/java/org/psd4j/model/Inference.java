package org.psd4j.model;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdCoder;

/** The ways to find a sample's code, from the fastest to the sparsest. */
public enum Inference {
    /** One matrix product; see {@link PsdCoder#predictCodes}. */
    PREDICTOR,
    /** See {@link PsdCoder#optimalCodes}. */
    OPTIMAL,
    /** See {@link PsdCoder#exactCodes(INDArray)}. */
    EXACT;

    INDArray codes(PsdCoder coder, INDArray input) {
        return switch (this) {
            case PREDICTOR -> coder.predictCodes(input);
            case OPTIMAL -> coder.optimalCodes(input);
            case EXACT -> coder.exactCodes(input);
        };
    }
}
