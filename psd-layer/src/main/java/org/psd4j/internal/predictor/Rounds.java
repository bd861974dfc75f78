package org.psd4j.internal.predictor;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/**
 * A predictor with exact zeros that runs again on what its code leaves unexplained, as in LISTA (Gregor and LeCun,
 * 2010). From z = 0, round t sets z ← sparsify(z + gₜ ⊙ (W(y − Bz) + d)). Every round has the same W and d, and its own
 * gain. The derivative holds B fixed.
 */
public record Rounds(Sparsifier sparsifier, int rounds) implements Predictor {
    /** The gains of the rounds after the first. */
    private static final String ROUND_GAIN = "roundGain";

    /**
     * What one round saw and made.
     *
     * @param response W·residual + d, for the units that the codes hold
     */
    private record Round(Rows residual, Codes response, Codes codes) {}

    @Override
    public List<Extra> extras() {
        List<Extra> extras = new ArrayList<>(sparsifier.extras(rounds));
        if (rounds > 1) {
            extras.add(new Extra(ROUND_GAIN, rounds - 1, filterLength -> 1));
        }
        return extras;
    }

    @Override
    public boolean usesDictionary() {
        return rounds > 1;
    }

    @Override
    public double initialFilterLength(int inputs, int units) {
        return sparsifier.initialFilterLength(inputs, units, rounds);
    }

    @Override
    public double stepScale(int inputs, int units) {
        // The shorter the filters, the more atoms overlap, and the less error the rounds can bear.
        return Math.min(1, 4 * StrictMath.pow(initialFilterLength(inputs, units), 1.5));
    }

    @Override
    public double defaultActiveShare() {
        return 0.2;
    }

    /** The rate warms up over 50 steps, and falls to zero over the last 40% of the run (Gao et al., 2024). */
    @Override
    public double damping(int steps, double done) {
        return Math.min(1, (steps + 1) / 50.0) * Math.max(0, Math.min(1, (1 - done) / 0.4));
    }

    @Override
    public Trace trace(FilterBank bank, Rows inputs) {
        List<Round> history = new ArrayList<>();
        Rows samples = rounds > 1 ? inputs.dense() : inputs;
        Codes codes = null;
        for (int round = 0; round < rounds; round++) {
            Rows residual = codes == null ? samples : samples.dense().minus(codes.times(bank.atoms()));

            Matrix gain = gain(bank, round);
            Codes chosen = sparsifier.choose(residual, bank, gain, codes, round, rounds);
            Codes response = chosen.plusRow(bank.bias());
            Matrix stepped = response.timesRow(gain).values();
            if (codes != null) {
                stepped = stepped.plus(widened(codes.values(), stepped.columns()));
            }
            codes = chosen.with(sparsifier.shrink(stepped, bank, round));
            history.add(new Round(residual, response, codes));
        }
        return new Trace(history.get(rounds - 1).codes(), gradient -> backward(bank, history, gradient), () -> 0);
    }

    private Backward backward(FilterBank bank, List<Round> history, Matrix lastGradient) {
        List<Derivative> filters = new ArrayList<>();
        List<Matrix> biases = new ArrayList<>();
        List<Matrix> gains = new ArrayList<>();
        List<Codes> shrinkage = new ArrayList<>();
        List<Supplier<Matrix>> inputs = new ArrayList<>();
        Matrix gradient = lastGradient;
        for (int round = rounds - 1; round >= 0; round--) {
            Round seen = history.get(round);
            Matrix signs = seen.codes().values().map(Elementwise.SIGN);
            Codes outward = seen.codes().with(gradient.multiplied(signs));
            Codes passed = outward.with(outward.values().multiplied(signs)); // nothing passes a code of zero
            Codes delta = passed.timesRow(gain(bank, round));
            filters.add(delta.weigh(seen.residual()));
            biases.add(delta.columnSums());
            gains.add(
                    0,
                    passed.with(passed.values().multiplied(seen.response().values()))
                            .columnSums());
            shrinkage.add(0, outward);
            if (round == 0) {
                inputs.add(() -> delta.times(bank.filters()));
            } else {
                Matrix onResidual = delta.times(bank.filters());
                inputs.add(() -> onResidual);
                Matrix throughResidual = history.get(round - 1)
                        .codes()
                        .correlations(onResidual, bank.atoms())
                        .values();
                gradient = passed.values()
                        .columnRange(0, throughResidual.columns())
                        .minus(throughResidual);
            }
        }
        List<Derivative> parameters = new ArrayList<>(List.of(
                filters.stream().reduce(Derivative::and).orElseThrow(),
                biases.stream().reduce(Matrix::plus).orElseThrow(),
                gains.get(0)));
        parameters.addAll(sparsifier.gradient(bank, shrinkage));
        if (rounds > 1) {
            parameters.add(bank.kernels().stack(gains.subList(1, rounds)));
        }
        return new Backward(
                parameters,
                () -> inputs.stream().map(Supplier::get).reduce(Matrix::plus).orElseThrow());
    }

    private static Matrix gain(FilterBank bank, int round) {
        return round == 0 ? bank.gain() : bank.extra(ROUND_GAIN).rowRange(round - 1, round);
    }

    /** Gives zeros to the units that a round has added. */
    private static Matrix widened(Matrix values, int columns) {
        return values.columns() == columns
                ? values
                : values.beside(values.kernels().filled(values.rows(), columns - values.columns(), 0));
    }
}
