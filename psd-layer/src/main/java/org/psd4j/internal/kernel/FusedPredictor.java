package org.psd4j.internal.kernel;

/**
 * Equation 3, F(y) = g ⊙ f(Wy + d), in the form that the kernels take, with f(s) = linear · s + curved · tanh s.
 *
 * @param filters W, units × inputs
 * @param bias d, one row
 * @param gain g, one row
 * @param absolute whether the result loses its sign
 */
public record FusedPredictor(
        Matrix filters, Matrix bias, Matrix gain, double linear, double curved, boolean absolute) {}
