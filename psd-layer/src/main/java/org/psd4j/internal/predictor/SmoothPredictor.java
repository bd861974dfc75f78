package org.psd4j.internal.predictor;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** F(y) = g ⊙ f(Wy + d), with f(s) = linear · s + curved · tanh s. It gives no exact zeros. */
public record SmoothPredictor(double linear, double curved, double defaultActiveShare) implements Predictor {
    /** Equation 3 of the paper. */
    public static final Predictor TANH = new SmoothPredictor(0, 1, 0.5);

    /** s − tanh s, which is flat around zero. */
    public static final Predictor SHRINKAGE = new SmoothPredictor(1, -1, 0.2);

    /** Short filters start the tanh in its linear range. */
    @Override
    public double initialFilterLength(int inputs, int units) {
        return 0.1;
    }

    @Override
    public Codes predict(FilterBank bank, Rows inputs) {
        return inputs.activate(fused(bank, false).orElseThrow());
    }

    @Override
    public Optional<FusedPredictor> fused(FilterBank bank, boolean absolute) {
        return Optional.of(new FusedPredictor(bank.filters(), bank.bias(), bank.gain(), linear, curved, absolute));
    }

    @Override
    public Trace trace(FilterBank bank, Rows inputs) {
        Matrix s = inputs.timesTransposed(bank.filters()).plusRow(bank.bias());
        Matrix tanh = s.map(Elementwise.TANH);
        Matrix shaped = mix(linear, s, curved, tanh);
        Function<Matrix, Backward> derivative = gradient -> {
            Matrix gained = gradient.timesRow(bank.gain());
            // The slope of f is linear + curved · (1 − tanh² s).
            Matrix delta = mix(
                    linear + curved, gained, -curved, gained.multiplied(tanh).multiplied(tanh));
            return new Backward(
                    List.of(
                            delta.weigh(inputs),
                            delta.columnSums(),
                            gradient.multiplied(shaped).columnSums()),
                    () -> delta.times(bank.filters()));
        };
        // Only an f without a linear part saturates, as tanh² nears 1.
        return new Trace(shaped.timesRow(bank.gain()), derivative, () -> linear == 0 ? tanh.squaredNorm() : 0);
    }

    /** Returns a·x + b·y, with no pass over the values for a factor of 0 or 1. */
    private static Matrix mix(double a, Matrix x, double b, Matrix y) {
        return a == 0 && b == 1 ? y : (a == 1 ? x : x.scaled(a)).plus(b, y);
    }
}
