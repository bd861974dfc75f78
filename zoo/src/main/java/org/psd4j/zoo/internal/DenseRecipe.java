package org.psd4j.zoo.internal;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.psd4j.options.Encoder;

/** Today's best settings for a dense model, where the user gave none. */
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
        Double active = given.active();
        boolean countGiven = active != null && active % 1 == 0 && given.lambda() == null && given.density() == null;
        if (given.encoder() == Encoder.TOP_K || (given.encoder() == null && countGiven)) {
            int rounds = (int) Math.max(1, Math.min(TOP_K_ROUNDS, Objects.requireNonNullElse(active, 1.0)));
            // Solving for the codes in each step costs half as much again, and explains no more.
            return with(given, given.units(), given.density(), Double.POSITIVE_INFINITY, Encoder.TOP_K, rounds);
        }
        if (given.encoder() == null && (width <= NARROW || given.rounds() != null)) {
            boolean sparsityGiven = active != null || given.lambda() != null || given.density() != null;
            boolean narrow = width <= NARROW;
            return with(
                    given,
                    narrow ? Integer.valueOf(given.units(2 * width <= NARROW ? 64 : 128)) : given.units(),
                    narrow && !sparsityGiven ? Double.valueOf(NARROW_DENSITY) : given.density(),
                    1,
                    Encoder.THRESHOLD,
                    NARROW_ROUNDS);
        }
        return given;
    }

    private static Overrides with(
            Overrides given,
            @Nullable Integer units,
            @Nullable Double density,
            double alpha,
            Encoder encoder,
            int rounds) {
        return new Overrides(
                units,
                given.kernel(),
                given.lambda(),
                density,
                given.active(),
                Objects.requireNonNullElse(given.alpha(), alpha),
                encoder,
                Objects.requireNonNullElse(given.rounds(), rounds),
                given.nonNegative());
    }
}
