package org.psd4j.zoo.internal;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.psd4j.BasePsdLayer;
import org.psd4j.options.Encoder;

/**
 * A user's changes to an architecture. The kernel is the first stage's, α is every stage's, and the rest are the last
 * stage's.
 */
public record Overrides(
        @Nullable Integer units,
        @Nullable Integer kernel,
        @Nullable Double lambda,
        @Nullable Double density,
        @Nullable Double active,
        double alpha,
        @Nullable Encoder encoder) {

    public static final Overrides NONE = new Overrides(null, null, null, null, null, 1, null);

    public int units(int standard) {
        return Objects.requireNonNullElse(units, standard);
    }

    public int kernel(int standard) {
        return Objects.requireNonNullElse(kernel, standard);
    }

    /** Finishes a stage below the last. At α = ∞ it has no density to aim for, and shares the last one's λ. */
    public <T extends BasePsdLayer.Builder<T>> T lower(T stage, double standardDensity) {
        return Double.isInfinite(alpha) && lambda != null
                ? stage.alpha(alpha).lambda(lambda)
                : stage.alpha(alpha).density(standardDensity);
    }

    /** Finishes the last stage; with no standard density, the layer's own default applies. */
    public <T extends BasePsdLayer.Builder<T>> T last(
            T stage, int stageUnits, Encoder standardEncoder, @Nullable Double standardDensity) {
        if (active != null && (density != null || lambda != null || !(active > 0 && active < stageUnits))) {
            throw new IllegalArgumentException(
                    "active must be above 0 and below the %d units, with no lambda or density, but got %s."
                            .formatted(stageUnits, active));
        }
        stage.alpha(alpha).encoder(Objects.requireNonNullElse(encoder, standardEncoder));
        if (lambda != null) {
            stage.lambda(lambda);
        }
        Double target = active != null
                ? Double.valueOf(active / stageUnits)
                : density != null || lambda != null ? density : standardDensity;
        return target == null ? stage : stage.density(target);
    }
}
