package org.psd4j.internal.predictor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Derivative;
import org.psd4j.internal.kernel.FusedPredictor;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/**
 * A predictor that ignores the mean of each channel in a patch. It takes those means out of its filters, which gives
 * the same sums as taking them out of every patch.
 *
 * @param taps how many neighbouring inputs belong to one channel
 */
public record CentredChannels(Predictor inner, int taps) implements Predictor {
    @Override
    public List<Extra> extras() {
        return inner.extras();
    }

    @Override
    public boolean usesDictionary() {
        return inner.usesDictionary();
    }

    @Override
    public double initialFilterLength(int inputs, int units) {
        return inner.initialFilterLength(inputs, units);
    }

    @Override
    public double stepScale(int inputs, int units) {
        return inner.stepScale(inputs, units);
    }

    @Override
    public double defaultActiveShare() {
        return inner.defaultActiveShare();
    }

    @Override
    public double damping(int steps, double done) {
        return inner.damping(steps, done);
    }

    @Override
    public Codes predict(FilterBank bank, Rows inputs) {
        return centred(bank).predict(inputs);
    }

    @Override
    public Optional<FusedPredictor> fused(FilterBank bank, boolean absolute) {
        return centred(bank).fused(absolute);
    }

    @Override
    public Trace trace(FilterBank bank, Rows inputs) {
        Trace trace = centred(bank).trace(inputs);
        return new Trace() {
            @Override
            public Codes codes() {
                return trace.codes();
            }

            @Override
            public double saturation() {
                return trace.saturation();
            }

            @Override
            public Backward backward(Matrix gradient) {
                Backward backward = trace.backward(gradient);
                List<Derivative> parts = new ArrayList<>(backward.parameters());
                parts.set(0, parts.get(0).dense().centredGroups(taps));
                return new Backward(parts, backward.inputs());
            }
        };
    }

    private FilterBank centred(FilterBank bank) {
        return bank.with(inner, bank.filters().centredGroups(taps));
    }
}
