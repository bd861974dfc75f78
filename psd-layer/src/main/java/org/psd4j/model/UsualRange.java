package org.psd4j.model;

/**
 * The least and greatest reconstruction error and code ℓ₁ norm among a model's training samples. Both ends matter: a
 * dead sensor reconstructs perfectly.
 */
public record UsualRange(double leastError, double greatestError, double leastNorm, double greatestNorm) {}
