package org.psd4j.internal.predictor;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** Moves each value towards zero by a threshold that is learnt for each unit and round. Its sign is ignored. */
public record SoftThreshold(boolean nonNegative) implements Sparsifier {
    private static final String THRESHOLD = "threshold";

    @Override
    public List<Predictor.Extra> extras(int rounds) {
        // A threshold above every response would get no gradient, so it starts in proportion to the filters.
        return List.of(new Predictor.Extra(THRESHOLD, rounds, filterLength -> 0.7 * filterLength));
    }

    /** One over the largest eigenvalue of BᵀB for random atoms (Marchenko and Pastur), which is ISTA's step. */
    @Override
    public double initialFilterLength(int inputs, int units, int rounds) {
        return 1 / Math.pow(1 + Math.sqrt((double) units / inputs), 2);
    }

    @Override
    public Codes choose(Rows residual, FilterBank bank, Matrix gain, @Nullable Codes before, int round, int rounds) {
        return residual.timesTransposed(bank.filters());
    }

    @Override
    public Matrix shrink(Matrix stepped, FilterBank bank, int round) {
        return stepped.shrunk(bank.extra(THRESHOLD).rowRange(round, round + 1).map(Elementwise.ABS), nonNegative);
    }

    @Override
    public List<Matrix> gradient(FilterBank bank, List<Codes> magnitudes) {
        Matrix sums =
                bank.kernels().stack(magnitudes.stream().map(Codes::columnSums).toList());
        return List.of(
                sums.multiplied(bank.extra(THRESHOLD).map(Elementwise.SIGN)).scaled(-1));
    }
}
