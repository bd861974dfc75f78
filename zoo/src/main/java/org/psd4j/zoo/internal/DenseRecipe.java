package org.psd4j.zoo.internal;

import java.util.Objects;
import org.psd4j.options.Encoder;

/** Today's best settings for a dense model, where the user gave none. */
public final class DenseRecipe {
    private static final int ROUNDS = 4;

    private DenseRecipe() {}

    /** Fills in the settings for this many samples of this width. */
    public static Overrides complete(Overrides given, int width, int samples) {
        boolean penalised = given.lambda() != null
                || given.density() != null
                || (given.active() != null && given.active() % 1 != 0);
        if (given.encoder() != null ? given.encoder() != Encoder.TOP_K : penalised || given.active() == null) {
            return given;
        }
        int rounds = (int) Math.max(1, Math.min(ROUNDS, Objects.requireNonNullElse(given.active(), 1.0)));
        return new Overrides(
                given.units(),
                given.kernel(),
                given.lambda(),
                given.density(),
                given.active(),
                Objects.requireNonNullElse(given.alpha(), Double.POSITIVE_INFINITY),
                Encoder.TOP_K,
                Objects.requireNonNullElse(given.rounds(), rounds),
                given.nonNegative());
    }
}
