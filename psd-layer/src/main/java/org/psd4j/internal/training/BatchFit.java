package org.psd4j.internal.training;

import java.util.List;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Rows;

/**
 * Equation 4 at its minimum over one batch's codes.
 *
 * @param gradient for each of the {@link Weights#parts}, summed over the batch; computed when it is asked for
 * @param residual what the dictionary left unexplained, in pieces the size of an atom
 */
public record BatchFit(Supplier<List<Derivative>> gradient, Statistics statistics, Codes codes, Rows residual) {}
