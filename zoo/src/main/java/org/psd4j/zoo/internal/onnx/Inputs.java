package org.psd4j.zoo.internal.onnx;

import java.util.stream.IntStream;
import onnx.Onnx.TensorProto.DataType;
import org.nd4j.common.util.ArrayUtil;
import org.psd4j.model.Input;
import org.psd4j.model.Preprocessing;

/** Exports a model's preprocessing: the filling of missing values, and the normalisation. */
final class Inputs {
    /** A sample whose deviation is below this share of its mean counts as constant, and is only centred. */
    private static final double ROUNDING = 1e-7;

    private Inputs() {}

    /** Takes one series of [channels, time] to a batch of one, without the steps at its end that are wholly NaN. */
    static Value unpadded(Value series) {
        Graph graph = series.graph();
        Value present = missing(series)
                .op("Not")
                .cast(DataType.FLOAT)
                .reduce("ReduceMax", 0)
                .squeeze(0);
        Value last = present.op(DataType.INT64, "ArgMax").with("select_last_index", 1);
        Value length =
                last.times(present.reduce("ReduceMax", 0).cast(DataType.INT64)).plus(1);
        return series.op("Slice", graph.integers(0), length, graph.integers(1)).unsqueeze(0);
    }

    /** Fills in and normalises. As in Java, the arithmetic is in doubles, so that a large mean costs no digits. */
    static Value preprocessed(Preprocessing preprocessing, Input kind, Value raw) {
        Value filled = preprocessing
                .fillValues()
                .map(fill -> perFeature(raw, fill, kind).where(missing(raw), raw))
                .orElse(raw);
        return switch (preprocessing.normalization()) {
            case NONE -> filled;
            case SAMPLE ->
                standardized(
                        filled.cast(DataType.DOUBLE),
                        IntStream.rangeClosed(1, kind.shape().length).toArray());
            case GLOBAL, CENTER, COLUMN -> {
                Value precise = filled.cast(DataType.DOUBLE);
                yield precise.minus(perFeature(precise, preprocessing.mean(), kind))
                        .over(perFeature(precise, preprocessing.deviation(), kind));
            }
        };
    }

    /** Gives [n, 1]: NaN for a sample that holds NaN or infinity, and 0 for any other. */
    static Value nanUnlessFinite(Value samples) {
        return samples.minus(samples).flatten().reduce("ReduceSum", 1);
    }

    private static Value standardized(Value samples, int[] axes) {
        Value mean = samples.mean(axes);
        Value centred = samples.minus(mean);
        Value deviation = centred.squared().mean(axes).op("Sqrt");
        return centred.over(deviation.where(deviation.above(mean.op("Abs").times(ROUNDING)), deviation.constant(1)));
    }

    private static Value missing(Value raw) {
        return raw.cast(DataType.FLOAT).op(DataType.BOOL, "IsNaN");
    }

    /** Makes a constant of one value for all features, or of one for each. A signal's features are its channels. */
    private static Value perFeature(Value beside, double[] values, Input kind) {
        long[] axes = kind.hasTime() ? new long[] {kind.features(), 1} : ArrayUtil.toLongArray(kind.shape());
        return values.length == 1 ? beside.constant(values[0]) : beside.graph().constant(beside.type(), values, axes);
    }
}
