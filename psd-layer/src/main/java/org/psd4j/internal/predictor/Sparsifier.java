package org.psd4j.internal.predictor;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** How one of the {@link Rounds} gets its exact zeros. */
public interface Sparsifier {
    /** Its own parameters, for this many rounds. */
    default List<Predictor.Extra> extras(int rounds) {
        return List.of();
    }

    /** See {@link Predictor#initialFilterLength}. */
    double initialFilterLength(int inputs, int units, int rounds);

    /**
     * Returns the sums W(y − Bz) of the units that this round's codes may hold. Those that the codes held before come
     * first, in their old order.
     */
    Codes choose(Rows residual, FilterBank bank, Matrix gain, @Nullable Codes before, int round, int rounds);

    /** Turns the stepped values into codes, with a slope of 1 wherever the result is not zero. */
    Matrix shrink(Matrix stepped, FilterBank bank, int round);

    /** The gradient for its {@link #extras}, given each round's gradient for the codes' magnitudes. */
    default List<Matrix> gradient(FilterBank bank, List<Codes> magnitudes) {
        return List.of();
    }
}
