package org.psd4j.solver;

import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * What a solver found.
 *
 * @param codes samples × atoms: DOUBLE for a DOUBLE dictionary, otherwise FLOAT
 * @param unconverged how many samples stopped at the iteration cap, short of the tolerance
 */
public record Solution(INDArray codes, int unconverged) {

    /** Whether every sample met the tolerance. */
    public boolean converged() {
        return unconverged == 0;
    }
}
