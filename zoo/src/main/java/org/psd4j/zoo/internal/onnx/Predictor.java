package org.psd4j.zoo.internal.onnx;

import java.util.List;
import java.util.function.UnaryOperator;
import onnx.Onnx.TensorProto.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.PsdWeights;

/**
 * Exports a PSD layer's predictor. The gain is not folded into the filters, since that would round differently and so
 * change top-k's choice between units that nearly tie.
 *
 * @param filters [units, patch length]: the layer's own, or those less their means
 */
record Predictor(PsdWeights weights, INDArray filters) {

    /** Takes the mean out of each run of this many filter values, which is the same as taking it out of the patches. */
    Predictor centred(long run) {
        INDArray runs =
                filters.castTo(org.nd4j.linalg.api.buffer.DataType.DOUBLE).reshape('c', -1, run);
        INDArray means = runs.mean(true, 1).castTo(filters.dataType());
        INDArray centred = filters.reshape('c', -1, run).subColumnVector(means);
        return new Predictor(weights, centred.reshape('c', filters.shape()));
    }

    /** Takes [n, channels, height, width] to [n, units, height', width'], with each patch scaled as given. */
    Value ofMaps(Value maps, Window window, UnaryOperator<Value> scale) {
        if (weights.active().isPresent() || weights.settings().rounds() > 1) {
            Value patches = scale.apply(window.patches(maps, weights.settings().getNIn()))
                    .transpose(0, 2, 3, 1);
            return ofRows(patches).transpose(0, 3, 1, 2);
        }
        long[] alongChannels = {units(), 1, 1};
        Value sums = scale.apply(window.convolve(maps, filters));
        return oneRound(sums.plus(perUnit(sums, weights.bias(), 0, alongChannels)), alongChannels);
    }

    /** Takes [..., patch length] to [..., units]. */
    Value ofRows(Value rows) {
        if (weights.active().isPresent()) {
            return topK(rows);
        }
        Value codes = oneRound(response(rows), units());
        for (int round = 1; round < weights.settings().rounds(); round++) {
            codes = shrunk(stepped(rows, codes, round), round, units());
        }
        return codes;
    }

    private Value oneRound(Value response, long... shape) {
        Value gain = perUnit(response, weights.gain(), 0, shape);
        return switch (weights.settings().getEncoder()) {
            case TANH -> signed(response.op("Tanh").times(gain));
            case SHRINKAGE -> signed(response.minus(response.op("Tanh")).times(gain));
            case THRESHOLD -> shrunk(response.times(gain), 0, shape);
            case TOP_K -> throw new IllegalStateException("Top-k does not treat each unit on its own.");
        };
    }

    private Value topK(Value rows) {
        Value values = response(rows).times(perUnit(rows, weights.gain(), 0, units()));
        Value chosen = largest(strength(values), 0);
        for (int round = 1; round < weights.settings().rounds(); round++) {
            values = stepped(rows, signed(values.times(chosen)), round);
            // The units of earlier rounds stay, so they outrank all others.
            chosen = largest(strength(values).plus(chosen.times(Float.MAX_VALUE)), round);
        }
        return signed(values.times(chosen));
    }

    /** Marks with 1 the units that are active after a round. Both ONNX and the layer break ties by the lower index. */
    private Value largest(Value strength, int round) {
        Graph graph = strength.graph();
        Value count = graph.integers((int) ((long) weights.active().orElseThrow()
                * (round + 1)
                / weights.settings().rounds()));
        List<Value> best = graph.node("TopK", List.of(strength, count), DataType.FLOAT, 2);
        best.get(0).with("sorted", 1);
        return strength.filledWith(0)
                .op("ScatterElements", best.get(1), best.get(0).filledWith(1))
                .with("axis", -1);
    }

    private Value response(Value rows) {
        return rows.matMul(filters.transpose()).plus(perUnit(rows, weights.bias(), 0, units()));
    }

    /** z + gₜ ⊙ (W(y − Bz) + d), for a round after the first. */
    private Value stepped(Value rows, Value codes, int round) {
        Value residual = rows.minus(codes.matMul(weights.atoms()));
        return codes.plus(response(residual).times(perUnit(rows, weights.roundGains(), round - 1, units())));
    }

    private Value shrunk(Value values, int round, long... shape) {
        Value threshold = perUnit(values, weights.thresholds(), round, shape).op("Abs");
        Value kept = strength(values).minus(threshold).op("Relu");
        return weights.settings().isNonNegative() ? kept : kept.times(values.op("Sign"));
    }

    private Value strength(Value values) {
        return weights.settings().isNonNegative() ? values : values.op("Abs");
    }

    private Value signed(Value codes) {
        return weights.settings().isNonNegative() ? codes.op("Relu") : codes;
    }

    /** One row of a parameter that has a value for each unit, shaped to broadcast over {@code beside}. */
    private Value perUnit(Value beside, INDArray parameter, int row, long... shape) {
        return beside.constant(parameter.getRow(row).dup().reshape(shape));
    }

    private long units() {
        return filters.size(0);
    }
}
