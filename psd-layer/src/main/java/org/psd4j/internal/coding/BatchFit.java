package org.psd4j.internal.coding;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/**
 * Equation 4 at its minimum over one batch's codes.
 *
 * @param gradient summed over the batch
 * @param residual what the dictionary left unexplained, in pieces the size of an atom
 */
public record BatchFit(Weights gradient, Statistics statistics, Matrix codes, Rows residual) {}
