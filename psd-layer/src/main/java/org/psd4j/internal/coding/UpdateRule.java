package org.psd4j.internal.coding;

/** Turns a mean gradient into the amount to subtract from the weights. */
public interface UpdateRule {
    Weights update(Weights weights, Weights gradient, int step, int epoch);
}
