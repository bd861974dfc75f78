package org.psd4j.zoo.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.psd4j.BasePsdLayer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.options.Encoder;

/**
 * A user's changes to an architecture. The kernel is the first stage's, α is every stage's, and the rest are the last
 * stage's. The layers' builders validate the values.
 */
public record Overrides(Map<Setting<?>, Object> given) {
    public static final Overrides NONE = new Overrides(Map.of());

    public static final Setting<Integer> UNITS = new Setting<>("units", Integer.class);
    public static final Setting<Integer> KERNEL = new Setting<>("kernel", Integer.class);
    public static final Setting<Double> LAMBDA = new Setting<>("lambda", Double.class);
    public static final Setting<Double> DENSITY = new Setting<>("density", Double.class);
    public static final Setting<Double> ACTIVE = new Setting<>("active", Double.class);
    public static final Setting<Double> ALPHA = new Setting<>("alpha", Double.class);
    public static final Setting<Encoder> ENCODER = new Setting<>("encoder", Encoder.class);
    public static final Setting<Integer> ROUNDS = new Setting<>("rounds", Integer.class);
    public static final Setting<Boolean> NON_NEGATIVE = new Setting<>("nonNegative", Boolean.class);

    public static final Setting<SpectrogramLayer> SPECTROGRAM = new Setting<>("spectrogram", SpectrogramLayer.class);

    /** A setting, named as the method of the zoo's builder that gives it. */
    public record Setting<T>(String name, Class<T> type) {}

    public <T> Overrides with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> changed = new LinkedHashMap<>(given);
        changed.put(setting, value);
        return new Overrides(changed);
    }

    /** Gives a setting this value, unless it has one already. */
    <T> Overrides withDefault(Setting<T> setting, T value) {
        return has(setting) ? this : with(setting, value);
    }

    <T> Optional<T> get(Setting<T> setting) {
        return Optional.ofNullable(given.get(setting)).map(setting.type()::cast);
    }

    boolean has(Setting<?> setting) {
        return get(setting).isPresent();
    }

    public int units(int standard) {
        return get(UNITS).orElse(standard);
    }

    public int kernel(int standard) {
        return get(KERNEL).orElse(standard);
    }

    boolean isTopK() {
        return given.get(ENCODER) == Encoder.TOP_K;
    }

    /** Refuses every setting but these, for an architecture that would ignore the others. */
    public void requireOnly(String architecture, Setting<?>... accepted) {
        given.keySet().stream()
                .filter(setting -> !List.of(accepted).contains(setting))
                .forEach(setting -> refuse(architecture, setting));
    }

    /** Refuses one setting, if it was given. */
    public void refuse(String architecture, Setting<?> setting) {
        if (has(setting)) {
            throw new IllegalArgumentException("The %s architecture has no use for `%s(...)`. Leave it out."
                    .formatted(architecture, setting.name()));
        }
    }

    /** Refuses {@code nonNegative(false)}, for an architecture that depends on codes that are never negative. */
    void refuseSignedCodes(String architecture) {
        if (!get(NON_NEGATIVE).orElse(true)) {
            throw new IllegalArgumentException(
                    "The %s architecture needs non-negative codes, so nonNegative(false) cannot apply."
                            .formatted(architecture));
        }
    }

    /** Finishes a stage below the last. At α = ∞ it has no density to aim for, and shares the last one's λ. */
    public <T extends BasePsdLayer.Builder<T>> T lower(T stage, double standardDensity) {
        get(ALPHA).ifPresent(stage::alpha);
        return get(LAMBDA)
                .filter(lambda -> Double.isInfinite(get(ALPHA).orElse(1.0)))
                .map(stage::lambda)
                .orElseGet(() -> stage.density(standardDensity));
    }

    /** Finishes the last stage; with no standard density, the layer's own default applies. */
    public <T extends BasePsdLayer.Builder<T>> T last(
            T stage, int stageUnits, Encoder standardEncoder, @Nullable Double standardDensity) {
        stage.encoder(get(ENCODER).orElse(standardEncoder));
        get(ALPHA).ifPresent(stage::alpha);
        get(ROUNDS).ifPresent(stage::rounds);
        get(NON_NEGATIVE).ifPresent(stage::nonNegative);
        get(LAMBDA).ifPresent(stage::lambda);
        get(DENSITY).ifPresent(stage::density);
        get(ACTIVE).ifPresent(active -> setActive(stage, stageUnits, active));
        return givesSparsity() || standardDensity == null ? stage : stage.density(standardDensity);
    }

    boolean givesSparsity() {
        return has(ACTIVE) || has(LAMBDA) || has(DENSITY);
    }

    /** Except for top-k, the count is a mean that may have a fraction, so the layer gets it as a density. */
    private void setActive(BasePsdLayer.Builder<?> stage, int stageUnits, double active) {
        if (has(DENSITY) || has(LAMBDA) || !(active > 0 && (active < stageUnits || isTopK()))) {
            throw new IllegalArgumentException(
                    "active must be above 0 and below the %d units, with no lambda or density, but got %s."
                            .formatted(stageUnits, active));
        }
        if (!isTopK()) {
            stage.density(active / stageUnits);
        } else if (active % 1 == 0) {
            stage.active((int) active);
        } else {
            throw new IllegalArgumentException(
                    "A top-k encoder keeps a whole number of units, but got " + active + ".");
        }
    }
}
