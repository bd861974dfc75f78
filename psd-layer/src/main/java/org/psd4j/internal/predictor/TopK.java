package org.psd4j.internal.predictor;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.SparseMatrix;
import org.psd4j.internal.kernel.Support;

/**
 * Keeps the {@code active} strongest units of each code vector (Makhzani and Frey, 2014). The rounds share them out:
 * each adds its part, and also corrects the values of the units that were chosen before.
 */
public record TopK(int active, boolean nonNegative) implements Sparsifier {
    /** Filters equal to their atoms would overshoot where a round picks many atoms that overlap. */
    @Override
    public double initialFilterLength(int inputs, int units, int rounds) {
        return 1 / (1 + (double) (active - 1) / rounds / inputs);
    }

    @Override
    public Codes choose(Rows residual, FilterBank bank, Matrix gain, @Nullable Codes before, int round, int rounds) {
        Support taken =
                before == null ? Support.empty(residual.rows(), bank.units()) : ((SparseMatrix) before).support();
        int count = (int) ((long) active * (round + 1) / rounds) - taken.active();
        return bank.kernels()
                .sparse()
                .strongest(residual, bank.filters(), bank.bias(), gain, !nonNegative, taken, count);
    }

    @Override
    public Matrix shrink(Matrix stepped, FilterBank bank, int round) {
        return nonNegative ? stepped.map(Elementwise.POSITIVE_PART) : stepped;
    }
}
