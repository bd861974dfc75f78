package org.psd4j.internal.kernel;

import org.psd4j.options.Encoder;

/**
 * Equation 3, F(y) = g ⊙ f(Wy + d), in the form that the kernels take.
 *
 * @param weights W, inputs × units
 * @param bias d, one row
 * @param gain g, one row
 * @param encoder f
 */
public record Predictor(Matrix weights, Matrix bias, Matrix gain, Encoder encoder) {}
