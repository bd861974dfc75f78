package org.psd4j.zoo.internal;

import org.psd4j.options.Encoder;

/** Chooses the settings of a dense model that the user left open. The choices may change between releases. */
public final class DenseRecipe {
    /** Four rounds of top-k explain 3 to 4 points more of embeddings' variance than one. */
    private static final int TOP_K_ROUNDS = 4;

    /** On rows up to this wide, a smooth predictor overshoots badly for any row that lies beyond the training data. */
    private static final int NARROW = 64;

    private static final int NARROW_ROUNDS = 3;
    private static final double NARROW_DENSITY = 0.5;

    private DenseRecipe() {}

    /** Fills in the settings for rows of this width. */
    public static Overrides complete(Overrides given, int width) {
        double active = given.get(Overrides.ACTIVE).orElse(1.0);
        boolean countGiven = given.has(Overrides.ACTIVE) && active % 1 == 0;
        Overrides chosen = countGiven ? given.withDefault(Overrides.ENCODER, Encoder.TOP_K) : given;
        if (chosen.isTopK()) {
            // Solving for the codes in each step costs half as much again, and explains no more.
            return chosen.withDefault(Overrides.ALPHA, Double.POSITIVE_INFINITY)
                    .withDefault(Overrides.ROUNDS, (int) Math.max(1, Math.min(TOP_K_ROUNDS, active)));
        }
        if (given.has(Overrides.ENCODER) || (width > NARROW && !given.has(Overrides.ROUNDS))) {
            return given;
        }
        if (width <= NARROW) {
            chosen = chosen.withDefault(Overrides.UNITS, 2 * width <= NARROW ? 64 : 128);
            chosen = given.givesSparsity() ? chosen : chosen.with(Overrides.DENSITY, NARROW_DENSITY);
        }
        return chosen.with(Overrides.ENCODER, Encoder.THRESHOLD).withDefault(Overrides.ROUNDS, NARROW_ROUNDS);
    }
}
