package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.psd4j.internal.kernel.Vectors;

/** Measures the statistics of a {@link Preprocessing} in one pass over the data. */
final class PreprocessingFit {

    /** The same for doubles, with room for the arithmetic that made them. */
    private static final double DOUBLE_ROUNDING = 1e-13;

    /** Floats are too coarse for a feature when their spacing at its mean is above this share of its deviation. */
    private static final double COARSEST_SPACING = 0.01;

    private PreprocessingFit() {}

    static Preprocessing measure(
            Normalization normalization,
            @Nullable Input known,
            DataSetIterator data,
            BiFunction<Integer, Integer, String> place,
            Consumer<String> warnings) {
        if (data.resetSupported()) {
            data.reset();
        }
        if (!data.hasNext()) {
            throw new IllegalArgumentException("There is nothing to measure: the iterator gave no batches.");
        }
        DataSet firstBatch = data.next();
        INDArray first = firstBatch.getFeatures();
        int[] shape = known != null
                ? known.shape()
                : Arrays.stream(first.shape())
                        .skip(1)
                        .mapToInt(Math::toIntExact)
                        .toArray();
        if (normalization == Normalization.NONE || normalization == Normalization.SAMPLE) {
            return Preprocessing.withoutStatistics(shape, normalization);
        }
        int width = Preprocessing.features(shape);
        List<Moments> features = Stream.generate(Moments::new).limit(width).toList();
        DominantValues dominant = new DominantValues(width, normalization == Normalization.COLUMN);
        // Each step of a signal is measured as a row of its channels.
        NavigableMap<Integer, Integer> signalAtRow = new TreeMap<>();
        BiFunction<Integer, Integer, String> placeOfRow = !Preprocessing.hasTime(shape)
                ? place
                : (row, channel) -> {
                    int start = signalAtRow.floorKey(row);
                    return place.apply(
                            Objects.requireNonNull(signalAtRow.get(start)), channel * shape[1] + row - start);
                };
        int row = 0;
        for (DataSet batch = firstBatch; batch != null; batch = data.hasNext() ? data.next() : null) {
            double[] values = Preprocessing.doubles(batch.getFeatures());
            int steps = Preprocessing.steps(batch.getFeatures());
            INDArray mask = Preprocessing.hasTime(shape) ? batch.getFeaturesMaskArray() : null;
            double[] counted = mask == null ? null : Preprocessing.doubles(mask);
            for (int at = 0; at < values.length / width; at++) {
                if (Preprocessing.hasTime(shape) && at % steps == 0) {
                    signalAtRow.put(row, signalAtRow.size());
                }
                if (counted != null && counted[at] == 0) {
                    continue;
                }
                int start = at / steps * steps * width + at % steps;
                double[] cells = Vectors.generate(width, column -> values[start + column * steps]);
                for (int column = 0; column < width; column++) {
                    if (!Double.isFinite(cells[column])) {
                        throw new IllegalArgumentException(
                                "%s: the value is %s.".formatted(placeOfRow.apply(row, column), cells[column]));
                    }
                    features.get(column).add(cells[column]);
                }
                dominant.add(cells);
                row++;
            }
        }
        dominant.report(placeOfRow, warnings);
        return of(shape, normalization, features, first.dataType() == DataType.DOUBLE);
    }

    private static Preprocessing of(int[] shape, Normalization normalization, List<Moments> features, boolean doubles) {
        double[] mean = features.stream().mapToDouble(Moments::mean).toArray();
        double variance =
                Vectors.sum(features.stream().mapToDouble(Moments::variance).toArray());
        double[] scale = normalization == Normalization.COLUMN
                ? features.stream().mapToDouble(Moments::scale).toArray()
                : new double[] {Math.sqrt(variance / mean.length)};
        double[] shift = mean;
        if (normalization == Normalization.GLOBAL) {
            double grand = Vectors.sum(mean) / mean.length;
            double between = Vectors.sum(Vectors.map(mean, value -> (value - grand) * (value - grand)));
            shift = new double[] {grand};
            scale[0] = Math.sqrt((variance + between) / mean.length);
        }
        boolean doubleInput = false;
        for (int column = 0; doubles && column < shift.length; column++) {
            double spread = scale[scale.length == 1 ? 0 : column];
            doubleInput |= spread > DOUBLE_ROUNDING * Math.abs(shift[column])
                    && Math.ulp((float) shift[column]) > COARSEST_SPACING * spread;
        }
        if (normalization == Normalization.CENTER) {
            return new Preprocessing(shape, normalization, shift, new double[] {1}, doubleInput);
        }
        for (int column = 0; column < scale.length; column++) {
            scale[column] = Preprocessing.divisor(
                    scale[column], shift[column], doubles ? DOUBLE_ROUNDING : Preprocessing.FLOAT_ROUNDING);
        }
        return new Preprocessing(shape, normalization, shift, scale, doubleInput);
    }
}
