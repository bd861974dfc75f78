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
        @Nullable Double alpha,
        @Nullable Encoder encoder,
        @Nullable Integer rounds,
        @Nullable Boolean nonNegative) {

    public int units(int standard) {
        return Objects.requireNonNullElse(units, standard);
    }

    public int kernel(int standard) {
        return Objects.requireNonNullElse(kernel, standard);
    }

    /** Finishes a stage below the last. At α = ∞ it has no density to aim for, and shares the last one's λ. */
    public <T extends BasePsdLayer.Builder<T>> T lower(T stage, double standardDensity) {
        double weight = Objects.requireNonNullElse(alpha, 1.0);
        return Double.isInfinite(weight) && lambda != null
                ? stage.alpha(weight).lambda(lambda)
                : stage.alpha(weight).density(standardDensity);
    }

    /** Finishes the last stage; with no standard density, the layer's own default applies. */
    public <T extends BasePsdLayer.Builder<T>> T last(
            T stage, int stageUnits, Encoder standardEncoder, @Nullable Double standardDensity) {
        boolean topK = encoder == Encoder.TOP_K;
        if (active != null && (density != null || lambda != null || !(active > 0 && (active < stageUnits || topK)))) {
            throw new IllegalArgumentException(
                    "active must be above 0 and below the %d units, with no lambda or density, but got %s."
                            .formatted(stageUnits, active));
        }
        stage.alpha(Objects.requireNonNullElse(alpha, 1.0))
                .encoder(Objects.requireNonNullElse(encoder, standardEncoder))
                .rounds(Objects.requireNonNullElse(rounds, 1))
                .nonNegative(Objects.requireNonNullElse(nonNegative, false));
        if (lambda != null) {
            stage.lambda(lambda);
        }
        if (topK && active != null) {
            if (active % 1 != 0) {
                throw new IllegalArgumentException(
                        "A top-k encoder keeps a whole number of units, but got " + active + ".");
            }
            return stage.active(active.intValue());
        }
        Double target = active != null
                ? Double.valueOf(active / stageUnits)
                : density != null || lambda != null ? density : standardDensity;
        return target == null ? stage : stage.density(target);
    }
}
