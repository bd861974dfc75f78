package org.psd4j.solver.internal;

import org.nd4j.linalg.api.buffer.DataType;

/**
 * When an iterative solver leaves a sample.
 *
 * @param tolerance the largest violation of the optimality conditions, relative to the sample's correlations
 */
public record Stopping(double tolerance, int maxIterations) {

    public Stopping {
        if (!(tolerance >= 0 && tolerance < 1)) {
            throw new IllegalArgumentException("tolerance must be at least 0 and below 1, but got " + tolerance + ".");
        }
        if (maxIterations < 1) {
            throw new IllegalArgumentException("maxIterations must be at least 1, but got " + maxIterations + ".");
        }
    }

    /** As close to the minimum as the type allows. */
    public static Stopping precise(DataType type) {
        return new Stopping(type == DataType.DOUBLE ? 1e-12 : 1e-6, 20_000);
    }
}
