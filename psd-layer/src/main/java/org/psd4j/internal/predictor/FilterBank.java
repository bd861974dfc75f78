package org.psd4j.internal.predictor;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** A predictor with its parameters. Many threads may share one. */
public final class FilterBank {
    private final Predictor predictor;
    private final List<Matrix> parameters;
    private final Matrix filters;
    private final @Nullable Matrix atoms;
    private final boolean centred;
    private final @Nullable PatchNormalization normalization;

    /**
     * Binds a predictor to its parameters.
     *
     * @param parameters the filters (units × inputs), the bias, the gain, and then the predictor's extras
     * @param atoms asked for only if the predictor uses the dictionary
     * @param centred whether each input's mean is removed, which is the same as removing each filter's
     */
    public FilterBank(Predictor predictor, List<Matrix> parameters, Supplier<Matrix> atoms, boolean centred) {
        this.predictor = predictor;
        this.parameters = parameters;
        this.filters = centred ? parameters.get(0).centredRows() : parameters.get(0);
        this.atoms = predictor.usesDictionary() ? atoms.get() : null;
        this.centred = centred;
        this.normalization = null;
    }

    private FilterBank(FilterBank plain, PatchNormalization normalization) {
        this.predictor = plain.predictor;
        this.parameters = plain.parameters;
        this.filters = plain.filters;
        this.atoms = plain.atoms;
        this.centred = plain.centred;
        this.normalization = normalization;
    }

    /** Returns this bank, whose filters must be centred, behind a normalisation. Its floor is the last parameter. */
    public FilterBank behind(PatchNormalization normalization) {
        return new FilterBank(this, normalization);
    }

    /** Returns the inputs as the filters see them. */
    public Rows seen(Rows inputs) {
        return normalization == null ? inputs : normalization.scaled(inputs);
    }

    public Codes predict(Rows inputs) {
        return predictor.predict(this, seen(inputs));
    }

    /** See {@link Predictor#fused}. It is for the inputs as they are {@link #seen}. */
    public Optional<FusedPredictor> fused(boolean absolute) {
        return predictor.fused(this, absolute);
    }

    public Predictor.Trace trace(Rows inputs) {
        return normalization == null
                ? predictor.trace(this, inputs)
                : normalization.trace(inputs, normalized -> predictor.trace(this, normalized));
    }

    /** Returns the gradient for the parameters as they are stored, given one for those that the predictor saw. */
    public List<Derivative> gradient(Predictor.Backward backward) {
        List<Derivative> parts = new ArrayList<>(backward.parameters());
        if (centred) {
            parts.set(0, parts.get(0).dense().centredRows());
        }
        return parts;
    }

    public Kernels kernels() {
        return filters.kernels();
    }

    public int units() {
        return filters.rows();
    }

    /** Returns the same bank under another predictor, with other filters. */
    FilterBank with(Predictor other, Matrix otherFilters) {
        List<Matrix> parts = new ArrayList<>(parameters);
        parts.set(0, otherFilters);
        return new FilterBank(other, parts, this::atoms, false);
    }

    Matrix filters() {
        return filters;
    }

    Matrix bias() {
        return parameters.get(1);
    }

    Matrix gain() {
        return parameters.get(2);
    }

    Matrix extra(String key) {
        return parameters.get(3
                + predictor.extras().stream().map(Predictor.Extra::key).toList().indexOf(key));
    }

    Matrix atoms() {
        return Objects.requireNonNull(atoms);
    }
}
