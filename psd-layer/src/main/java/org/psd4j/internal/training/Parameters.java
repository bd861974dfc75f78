package org.psd4j.internal.training;

/**
 * A layer's parameters, in the caller's units.
 *
 * @param scale the root mean square of the first batch that was not all zero, or zero before there was one
 */
public record Parameters(Weights weights, double lambda, double scale) {

    public boolean calibrated() {
        return scale > 0;
    }
}
