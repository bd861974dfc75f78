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
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** A predictor with its parameters. Many threads may share one. */
public final class FilterBank {
    private final Predictor predictor;
    private final List<Matrix> parameters;
    private final Matrix filters;
    private final @Nullable Matrix atoms;
    private final int valuesPerMean;
    private final boolean gaps;
    private final @Nullable PatchNormalization normalization;

    /**
     * Binds a predictor to its parameters.
     *
     * @param parameters the filters (units × inputs), the bias, the gain, and then the predictor's extras
     * @param atoms asked for only if the predictor uses the dictionary
     * @param valuesPerMean how many neighbouring inputs share a mean that is removed, or 0 if none is. The means are
     *     taken out of the filters, which gives the same sums as taking them out of every input
     * @param normalization applied to each input first; it needs the means to be removed
     * @param gaps whether inputs may hold NaN, and are then {@link Gaps#bridged bridged}
     */
    public FilterBank(
            Predictor predictor,
            List<Matrix> parameters,
            Supplier<Matrix> atoms,
            int valuesPerMean,
            @Nullable PatchNormalization normalization,
            boolean gaps) {
        this.gaps = gaps;
        this.predictor = predictor;
        this.parameters = parameters;
        this.filters = valuesPerMean > 0 ? parameters.get(0).centredGroups(valuesPerMean) : parameters.get(0);
        this.atoms = predictor.usesDictionary() ? atoms.get() : null;
        this.valuesPerMean = valuesPerMean;
        this.normalization = normalization;
    }

    /** Returns the inputs as the filters see them. */
    public Rows seen(Rows inputs) {
        if (gaps) {
            Matrix samples = inputs.dense();
            return Gaps.areIn(samples) ? new Gaps(samples).bridged(samples, valuesPerMean) : samples;
        }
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
        if (gaps) {
            Predictor.Trace inner = predictor.trace(this, seen(inputs));
            return new Predictor.Trace(
                    inner.codes(),
                    gradient -> {
                        Predictor.Backward backward = inner.backward(gradient);
                        return new Predictor.Backward(
                                backward.parameters(),
                                () -> new Gaps(inputs.dense())
                                        .bridged(backward.inputs().get(), valuesPerMean));
                    },
                    inner.saturation());
        }
        return normalization == null
                ? predictor.trace(this, inputs)
                : normalization.trace(inputs, normalized -> predictor.trace(this, normalized));
    }

    /** Returns the gradient for the parameters as they are stored, given one for those that the predictor saw. */
    public List<Derivative> gradient(Predictor.Backward backward) {
        List<Derivative> parts = new ArrayList<>(backward.parameters());
        if (valuesPerMean > 0) {
            parts.set(0, parts.get(0).dense().centredGroups(valuesPerMean));
        }
        return parts;
    }

    /** Returns the same, for inputs with gaps. */
    public FilterBank withGaps() {
        return new FilterBank(predictor, parameters, this::atoms, valuesPerMean, normalization, true);
    }

    public Kernels kernels() {
        return filters.kernels();
    }

    public int units() {
        return filters.rows();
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
