package org.psd4j.zoo.internal.onnx;

import java.util.Arrays;
import java.util.stream.IntStream;
import onnx.Onnx.TensorProto.DataType;
import org.psd4j.model.Input;
import org.psd4j.model.Preprocessing;

/** What happens to raw samples before the network. */
final class Inputs {
    /** A sample's deviation that is this small beside its mean is not divided by. */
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
    static Value preprocessed(Preprocessing preprocessing, Value raw) {
        int[] shape = preprocessing.shape();
        Value filled = preprocessing
                .fillValues()
                .map(fill -> perFeature(raw, fill, shape).where(missing(raw), raw))
                .orElse(raw);
        return switch (preprocessing.normalization()) {
            case NONE -> filled;
            case SAMPLE -> standardized(filled.cast(DataType.DOUBLE), sampleAxes(shape));
            case GLOBAL, CENTER, COLUMN -> {
                Value precise = filled.cast(DataType.DOUBLE);
                yield precise.minus(perFeature(precise, preprocessing.mean(), shape))
                        .over(perFeature(precise, preprocessing.deviation(), shape));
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

    private static int[] sampleAxes(int[] shape) {
        return IntStream.rangeClosed(1, shape.length).toArray();
    }

    private static Value missing(Value raw) {
        return raw.cast(DataType.FLOAT).op(DataType.BOOL, "IsNaN");
    }

    /** One value for all features, or one for each. A signal's features are its channels. */
    private static Value perFeature(Value beside, double[] values, int[] shape) {
        long[] axes = Input.of(shape).hasTime()
                ? new long[] {shape[0], 1}
                : Arrays.stream(shape).asLongStream().toArray();
        return values.length == 1 ? beside.constant(values[0]) : beside.graph().constant(beside.type(), values, axes);
    }
}
