package org.psd4j.internal.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.psd4j.options.Groups;

/** What λ multiplies. Each method takes code vectors, one a row. */
public interface Norm {

    /** ‖z‖₁. */
    static Norm l1() {
        return new Weighted(List.of());
    }

    /** Returns the norm for a layer's or a solver's settings, of which at most one is given. */
    static Norm of(int units, double @Nullable [] weights, @Nullable Groups groups) {
        if (weights == null) {
            return groups == null ? l1() : new GroupNorm(groups, units);
        }
        if (groups != null) {
            throw new IllegalArgumentException(
                    "`groups(...)` penalises whole groups, so `atomWeights(...)` cannot apply.");
        }
        if (weights.length != units
                || !Arrays.stream(weights).allMatch(weight -> weight > 0 && Double.isFinite(weight))) {
            throw new IllegalArgumentException(
                    ("`atomWeights(...)` needs a positive and finite weight for each of %d atoms, but got %d,"
                                    + " from %s to %s.")
                            .formatted(
                                    units,
                                    weights.length,
                                    Arrays.stream(weights).min().orElse(0),
                                    Arrays.stream(weights).max().orElse(0)));
        }
        return new Weighted(Arrays.stream(weights).boxed().toList());
    }

    /** The sum of the rows' norms. */
    double sum(Matrix codes);

    /** The gradient of each row's norm, taken as zero where there is a corner. */
    Matrix slope(Matrix codes);

    /** Takes each row v to the z that minimises ½‖z − v‖² + threshold · norm(z). */
    Proximal proximal(double threshold);

    /** Each unit's weight, if the norm is a weighted sum of magnitudes. */
    default Optional<IntToDoubleFunction> unitWeights() {
        return Optional.empty();
    }

    /** How many units become active together. */
    default int groupSize() {
        return 1;
    }

    /** Each set of two or more units that are in the very same groups. */
    default List<int[]> cells() {
        return List.of();
    }

    /** Σ wⱼ|zⱼ|. With no weights, all are 1. */
    record Weighted(List<Double> weights) implements Norm {

        @Override
        public double sum(Matrix codes) {
            return weighted(codes.map(Elementwise.ABS)).sum();
        }

        @Override
        public Matrix slope(Matrix codes) {
            return weighted(codes.map(Elementwise.SIGN));
        }

        @Override
        public Proximal proximal(double threshold) {
            return (rows, finished) ->
                    rows.shrunk(weighted(rows.kernels().filled(1, rows.columns(), threshold)), false);
        }

        @Override
        public Optional<IntToDoubleFunction> unitWeights() {
            return Optional.of(weights.isEmpty() ? unit -> 1 : weights::get);
        }

        private Matrix weighted(Matrix values) {
            return weights.isEmpty()
                    ? values
                    : values.timesRow(values.kernels().row(Vectors.generate(weights.size(), weights::get)));
        }
    }
}
