package org.psd4j.internal.predictor;

import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** One form of F: its parameters and their start, its forward pass and its derivative. */
public interface Predictor {
    /**
     * A parameter beyond the filters, bias and gain. It has a column for each unit, and is in the units of the codes.
     *
     * @param initial its start for inputs of unit scale, given the {@link #initialFilterLength}
     */
    record Extra(String key, int rows, DoubleUnaryOperator initial) {}

    /**
     * One forward pass, with its derivative.
     *
     * @param saturation the sum over the codes of how flat the nonlinearity has become, each from 0 to 1
     */
    record Trace(Codes codes, Function<Matrix, Backward> derivative, DoubleSupplier saturation) {
        /** Takes the gradient for the {@link Codes#values values} of the codes. */
        public Backward backward(Matrix gradient) {
            return derivative.apply(gradient);
        }
    }

    /**
     * The gradient for the predictor's parameters, summed over the rows, and that for each row of inputs.
     *
     * @param parameters in the order of {@link FilterBank#parameters}
     */
    record Backward(List<Derivative> parameters, Supplier<Matrix> inputs) {}

    default List<Extra> extras() {
        return List.of();
    }

    /** Whether the forward pass reads the dictionary. */
    default boolean usesDictionary() {
        return false;
    }

    /** A new unit's filter is this multiple of its atom, for inputs of unit scale. */
    double initialFilterLength(int inputs, int units);

    /**
     * The factor by which steps on the filters, the bias and the extras that follow them shrink. Adam moves every
     * weight about equally, which would swamp filters that have to stay short.
     */
    default double stepScale(int inputs, int units) {
        return 1;
    }

    /** By default, this share of the smaller of inputs and units is active. */
    double defaultActiveShare();

    /** The share of the default learning rate to use after this many steps, and this share of the run. */
    default double damping(int steps, double done) {
        // The run's length may be unknown in its first epoch, so the rate also decays as 1/√steps after 2,000 steps.
        return Math.max(0, 1 - done) / Math.sqrt(1 + steps / 2000.0);
    }

    Trace trace(FilterBank bank, Rows inputs);

    /** Returns the codes alone, which may be faster than a trace. */
    default Codes predict(FilterBank bank, Rows inputs) {
        return trace(bank, inputs).codes();
    }

    /** Returns the form in which the kernels can predict, rectify and pool in one pass, if there is one. */
    default Optional<FusedPredictor> fused(FilterBank bank, boolean absolute) {
        return Optional.empty();
    }
}
