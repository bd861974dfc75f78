package org.psd4j.spi;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Series of unequal lengths in one batch of [samples, channels, time], the shorter ones padded at the end with NaN. */
public final class Series {
    private Series() {}

    /** {@return the steps before the padding, in a series whose values lie channel after channel from an offset} */
    public static int length(double[] values, int offset, int channels, int steps) {
        for (int length = steps; length > 1; length--) {
            for (int channel = 0; channel < channels; channel++) {
                if (!Double.isNaN(values[offset + channel * steps + length - 1])) {
                    return length;
                }
            }
        }
        return 1;
    }

    /** {@return the length of each series of a batch} */
    public static int[] lengths(INDArray batch) {
        int channels = (int) batch.size(1);
        int steps = (int) batch.size(2);
        boolean padded =
                batch.get(all(), all(), interval(steps - 1, steps)).isNaN().any();
        double[] values = padded ? batch.dup('c').data().asDouble() : new double[0];
        return IntStream.range(0, (int) batch.size(0))
                .map(sample -> padded ? length(values, sample * channels * steps, channels, steps) : steps)
                .toArray();
    }

    /**
     * Applies a function to the series of each length, without their padding.
     *
     * @param function from [samples, channels, length] to [samples, width], with the same width at any length
     * @return [samples, width], in the batch's order
     */
    public static INDArray byLength(INDArray batch, UnaryOperator<INDArray> function) {
        int[] lengths = lengths(batch);
        if (Arrays.stream(lengths).allMatch(length -> length == batch.size(2))) {
            return function.apply(batch);
        }
        Map<Integer, List<Integer>> samplesOfLength = new TreeMap<>();
        IntStream.range(0, lengths.length)
                .forEach(sample -> samplesOfLength
                        .computeIfAbsent(lengths[sample], length -> new ArrayList<>())
                        .add(sample));
        INDArray[] rows = new INDArray[lengths.length];
        samplesOfLength.forEach((length, samples) -> {
            INDArray results = function.apply(Nd4j.concat(
                    0,
                    samples.stream()
                            .map(sample -> batch.get(interval(sample, sample + 1), all(), interval(0, length)))
                            .toArray(INDArray[]::new)));
            IntStream.range(0, samples.size()).forEach(row -> rows[samples.get(row)] = results.getRow(row, true));
        });
        return Nd4j.concat(0, rows);
    }
}
