package org.psd4j.internal.coding;

import java.util.function.Supplier;
import org.psd4j.internal.kernel.Elementwise;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Predictor;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.options.Encoder;

/** The predictor of equation 3, with its derivative. */
public final class FilterBank {
    private final Matrix filters;
    private final boolean centred;
    private final Predictor predictor;

    /** If {@code centred}, each input's mean is removed, which is the same as removing each filter's. */
    public FilterBank(PredictorWeights weights, Encoder encoder, boolean centred) {
        this.filters = centred ? weights.filters().centredRows() : weights.filters();
        this.centred = centred;
        this.predictor = new Predictor(filters.transposed(), weights.bias(), weights.gain(), encoder);
    }

    public Predictor predictor() {
        return predictor;
    }

    int units() {
        return filters.rows();
    }

    /** Predicts, keeping what the derivative needs. */
    Trace trace(Rows inputs) {
        return new Trace(inputs);
    }

    /** One forward pass. */
    final class Trace {
        private final Rows inputs;
        private final Matrix tanh;
        private final Matrix shaped;
        private final Matrix codes;

        private Trace(Rows inputs) {
            this.inputs = inputs;
            Matrix s = inputs.times(predictor.weights()).plusRow(predictor.bias());
            tanh = s.map(Elementwise.TANH);
            shaped = predictor.encoder() == Encoder.TANH ? tanh : s.minus(tanh);
            codes = shaped.timesRow(predictor.gain());
        }

        Matrix codes() {
            return codes;
        }

        /** The sum of tanh², which nears one a value as the tanh flattens. The shrinkage never flattens. */
        double saturation() {
            return predictor.encoder() == Encoder.TANH ? tanh.squaredNorm() : 0;
        }

        Backward backward(Matrix codeGradient) {
            Matrix gained = codeGradient.timesRow(predictor.gain());
            // The slope of s − tanh s is tanh² s, and that of tanh s is one less that.
            Matrix shrinkage = gained.multiplied(tanh).multiplied(tanh);
            Matrix delta = predictor.encoder() == Encoder.TANH ? gained.minus(shrinkage) : shrinkage;
            Matrix filterGradient = inputs.weightedSums(delta);
            PredictorWeights gradient = new PredictorWeights(
                    centred ? filterGradient.centredRows() : filterGradient,
                    delta.columnSums(),
                    codeGradient.multiplied(shaped).columnSums());
            return new Backward(gradient, () -> delta.times(filters));
        }
    }

    /** The gradient for the weights, summed over rows, and that for each row of inputs if it is wanted. */
    record Backward(PredictorWeights weights, Supplier<Matrix> inputs) {}
}
