package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Series;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way from raw samples to a network's input: their shape, a normalisation with its statistics, and what replaces a
 * missing value. Instances are immutable. The names of the fields are keys of the model file.
 *
 * <p>A signal has the shape [channels, time]. Its features are its channels, and it may have any length: see {@link
 * Series} for unequal ones.
 */
public final class Preprocessing {
    /** A deviation this small beside its mean is the rounding of floats, and is not divided by. */
    static final double FLOAT_ROUNDING = 1e-7;

    private static final Logger LOG = LoggerFactory.getLogger(Preprocessing.class);

    private final int[] shape;
    private final Normalization normalization;
    private final double[] mean;
    private final double[] deviation;

    // These three are written only when they are set, since a reader of format version 1 refuses keys that it lacks.
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private final double @Nullable [] fill;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private final boolean doubleInput;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private final int hop;

    private final transient Input input;
    private final transient AtomicBoolean warnedOfFloats = new AtomicBoolean();

    @JsonCreator
    private Preprocessing(
            @JsonProperty("shape") int[] shape,
            @JsonProperty("normalization") Normalization normalization,
            @JsonProperty("mean") double[] mean,
            @JsonProperty("deviation") double[] deviation,
            @JsonProperty("fill") double @Nullable [] fill,
            @JsonProperty("doubleInput") boolean doubleInput,
            @JsonProperty("hop") int hop) {
        Input plain = Input.of(shape);
        Input.Reading reading = new Input.Reading(
                null, null, fill == null ? Input.MissingPolicy.REFUSE : Input.MissingPolicy.MEAN, List.of(), null);
        input = hop == 0 ? plain.with(reading) : new Input.Windows(plain.features(), plain.steps(), hop, reading);
        if (fill != null
                && (fill.length != features(shape) || !Arrays.stream(fill).allMatch(Double::isFinite))) {
            throw new IllegalArgumentException("Samples of %s need %d finite values to fill in, but got %d values."
                    .formatted(Arrays.toString(shape), features(shape), fill.length));
        }
        this.shape = shape.clone();
        this.normalization = normalization;
        this.mean = mean;
        this.deviation = deviation;
        this.fill = fill;
        this.doubleInput = doubleInput;
        this.hop = hop;
    }

    Preprocessing(int[] shape, Normalization normalization, double[] mean, double[] deviation, boolean doubleInput) {
        this(shape, normalization, mean, deviation, null, doubleInput, 0);
    }

    /**
     * Passes samples on as they are.
     *
     * @param shape of one sample, such as (784) or (1, 28, 28)
     * @return a preprocessing that only checks the shape
     * @throws IllegalArgumentException unless the shape is one to three positive sizes
     */
    public static Preprocessing none(int... shape) {
        return withoutStatistics(shape, Normalization.NONE);
    }

    /**
     * Gives each sample zero mean and unit deviation.
     *
     * @param shape of one sample, such as (784) or (1, 28, 28)
     * @return a preprocessing that needs no statistics
     * @throws IllegalArgumentException unless the shape is one to three positive sizes
     */
    public static Preprocessing perSample(int... shape) {
        return withoutStatistics(shape, Normalization.SAMPLE);
    }

    /**
     * Measures what the normalisation needs, in at most one pass over the data. A value that dominates the scale is
     * logged, by its row and column from 1.
     *
     * @param data batches of [samples, width], [samples, channels, time] or [samples, channels, height, width]
     * @return the normalisation with its statistics
     * @throws IllegalArgumentException if there is no batch, or a value is not finite or leaves the rest all but equal
     */
    public static Preprocessing fit(Normalization normalization, DataSetIterator data) {
        return fit(normalization, data, (row, column) -> "Row %d, column %d".formatted(row + 1, column + 1), LOG::warn);
    }

    /**
     * Does what {@link #fit(Normalization, DataSetIterator)} does, with the caller's own names for the values.
     *
     * @param place names a value in messages, given its row and column from 0
     * @return the normalisation with its statistics
     * @throws IllegalArgumentException if there is no batch, or a value is not finite or leaves the rest all but equal
     */
    public static Preprocessing fit(
            Normalization normalization,
            DataSetIterator data,
            BiFunction<Integer, Integer, String> place,
            Consumer<String> warnings) {
        return PreprocessingFit.measure(normalization, null, data, place, warnings);
    }

    /**
     * Does the same for samples of a known input, whose batches of series need not all have its full length.
     *
     * @return the normalisation with its statistics
     * @throws IllegalArgumentException if there is no batch, or a value is not finite or leaves the rest all but equal
     */
    public static Preprocessing fit(
            Normalization normalization,
            Input input,
            DataSetIterator data,
            BiFunction<Integer, Integer, String> place,
            Consumer<String> warnings) {
        return PreprocessingFit.measure(normalization, input, data, place, warnings);
    }

    /**
     * Shifts and scales each feature by statistics that were measured elsewhere.
     *
     * @return a preprocessing of {@link Normalization#COLUMN}
     * @throws IllegalArgumentException unless there is one mean and one deviation for each feature
     */
    public static Preprocessing byColumn(double[] mean, double[] deviation, int... shape) {
        if (mean.length != features(shape) || deviation.length != mean.length) {
            throw new IllegalArgumentException("Samples of %s need %d means and deviations, but got %d and %d."
                    .formatted(Arrays.toString(shape), features(shape), mean.length, deviation.length));
        }
        return new Preprocessing(shape, Normalization.COLUMN, mean.clone(), deviation.clone(), false);
    }

    /**
     * Does what a fitted DL4J normaliser does, such as {@code NormalizerStandardize} or {@code
     * ImagePreProcessingScaler}.
     *
     * @param shape of one sample, such as (784) or (1, 28, 28)
     * @return a preprocessing of {@link Normalization#COLUMN}
     * @throws IllegalArgumentException if the normaliser does not take that shape, or does more than shift and scale
     */
    public static Preprocessing of(DataNormalization normalizer, int... shape) {
        return Dl4jNormalizers.convert(normalizer, shape);
    }

    static Preprocessing withoutStatistics(int[] shape, Normalization normalization) {
        return new Preprocessing(shape, normalization, new double[0], new double[0], false);
    }

    /**
     * Makes {@link #apply} accept NaN as a missing value.
     *
     * @param values [width] or a signal's [channels], in raw units: what replaces a missing value of each feature
     * @return a copy of this preprocessing that fills them in
     * @throws IllegalArgumentException unless there is one finite value for each feature
     */
    public Preprocessing withFillValues(double[] values) {
        return new Preprocessing(shape, normalization, mean, deviation, values.clone(), doubleInput, hop);
    }

    /**
     * Records that the samples are windows of a log, so that new logs can be cut alike.
     *
     * @param rows how many rows lie between the starts of neighbouring windows
     * @return a copy of this preprocessing with that {@link #hop}
     * @throws IllegalArgumentException unless the samples are signals and the hop is positive
     */
    public Preprocessing withHop(int rows) {
        if (shape.length != 2 || rows < 1) {
            throw new IllegalArgumentException(
                    "A hop must be positive, on samples of [channels, time], but got %d on %s."
                            .formatted(rows, Arrays.toString(shape)));
        }
        return new Preprocessing(shape, normalization, mean, deviation, fill, doubleInput, rows);
    }

    /** {@return the rows from one window of a log to the next, or nothing if the samples were not cut from a log} */
    public OptionalInt hop() {
        return hop == 0 ? OptionalInt.empty() : OptionalInt.of(hop);
    }

    /** {@return what replaces a missing value of each feature, or nothing if missing values are errors} */
    public Optional<double[]> fillValues() {
        return Optional.ofNullable(fill).map(double[]::clone);
    }

    /** {@return the shape of one sample} */
    public int[] shape() {
        return shape.clone();
    }

    /** {@return how samples are shifted and scaled} */
    public Normalization normalization() {
        return normalization;
    }

    /** {@return what is subtracted: one value for all features, one for each, or none if nothing was measured} */
    public double[] mean() {
        return mean.clone();
    }

    /** {@return what then divides: one value for all features, one for each, or none if nothing was measured} */
    public double[] deviation() {
        return deviation.clone();
    }

    /**
     * Says how precise raw samples must be. A feature such as 2.4e9 ± 40 must be centred before it is rounded to float.
     *
     * @return DOUBLE if this was fitted to DOUBLE batches with such a feature, and otherwise FLOAT
     */
    public DataType inputType() {
        return doubleInput ? DataType.DOUBLE : DataType.FLOAT;
    }

    /**
     * Prepares a batch for the network.
     *
     * @param raw [samples, shape...] or [samples, width]; it is not modified
     * @return [samples, shape...], DOUBLE if {@code raw} is and otherwise FLOAT
     * @throws IllegalArgumentException if the samples have another shape
     */
    public INDArray apply(INDArray raw) {
        if (doubleInput && raw.dataType() != DataType.DOUBLE && !warnedOfFloats.getAndSet(true)) {
            LOG.warn("This model has a feature whose values floats cannot tell apart, but was given floats."
                    + " Give it DOUBLE batches, as Samples.as(DataType.DOUBLE) does.");
        }
        INDArray filled = filled(shaped(raw));
        return normalization == Normalization.NONE ? filled : transform(filled, filled, false);
    }

    /**
     * Takes values in the network's units, such as reconstructions of {@code raw}, back to the units of {@code raw}.
     *
     * @param values [samples, shape...] or [samples, width], as is {@code raw}
     * @return [samples, shape...], DOUBLE if {@code values} or {@link #inputType} is and otherwise FLOAT
     * @throws IllegalArgumentException if the samples have another shape
     */
    public INDArray invert(INDArray values, INDArray raw) {
        INDArray shaped = shaped(doubleInput ? values.castTo(DataType.DOUBLE) : values);
        return normalization == Normalization.NONE ? shaped : transform(shaped, filled(shaped(raw)), true);
    }

    /** Returns as much of the input as the shape, the hop and the fill values tell. */
    Input input() {
        return input;
    }

    /** Returns a copy for the given samples, which may differ from these in their length and hop alone. */
    Preprocessing takingIn(Input other) {
        if (other instanceof Input.Rows && other.values() == input.values()) {
            return this;
        }
        if (other.hasTime() != input.hasTime() || other.features() != input.features()) {
            throw new IllegalArgumentException("The preprocessing takes samples of %s, but the input is %s."
                    .formatted(Arrays.toString(shape), Arrays.toString(other.shape())));
        }
        int step = other instanceof Input.Windows windows ? windows.hop() : 0;
        return new Preprocessing(
                other.hasTime() ? other.shape() : shape, normalization, mean, deviation, fill, doubleInput, step);
    }

    /** Returns the oldest version of the model format that can hold this. */
    int formatVersion() {
        return fill != null || doubleInput || hasTime(shape) ? 2 : 1;
    }

    /** Whether NaN at the end of a sample is padding. In a log's window it is a missing value. */
    boolean isPadded(INDArray batch) {
        return hasTime(shape) && hop == 0 && batch.rank() == 3 && !batch.isEmpty();
    }

    private INDArray filled(INDArray batch) {
        if (fill == null) {
            return batch;
        }
        double[] values = doubles(batch);
        int steps = steps(batch);
        int[] lengths = isPadded(batch) ? Series.lengths(batch) : null;
        for (int i = 0; i < values.length; i++) {
            if (Double.isNaN(values[i]) && (lengths == null || i % steps < lengths[i / steps / fill.length])) {
                values[i] = fill[i / steps % fill.length];
            }
        }
        return Nd4j.createFromArray(values).castTo(batch.dataType()).reshape(batch.shape());
    }

    static double[] doubles(INDArray batch) {
        Kernels kernels = Kernels.forType(batch.dataType());
        return kernels.memory().scoped(() -> kernels.arrays().samples(batch).toDoubles());
    }

    private INDArray shaped(INDArray batch) {
        long[] expected = LongStream.concat(
                        LongStream.of(batch.rank() == 0 ? 0 : batch.size(0)),
                        Arrays.stream(shape).asLongStream())
                .toArray();
        if (hasTime(shape) && batch.rank() == 3) {
            expected[2] = batch.size(2);
        }
        boolean flat = batch.rank() == 2 && batch.size(1) == width(shape);
        if (batch.length() == 0 || !(flat || Arrays.equals(expected, batch.shape()))) {
            throw new IllegalArgumentException("The model expects a batch of samples of %s but got %s."
                    .formatted(Arrays.toString(shape), Arrays.toString(batch.shape())));
        }
        return Kernels.forType(batch.dataType()).arrays().contiguous(batch).reshape(expected);
    }

    private static int width(int[] shape) {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    static int features(int[] shape) {
        return hasTime(shape) ? shape[0] : width(shape);
    }

    /** How many neighbouring values of a shaped batch belong to one feature. */
    static int steps(INDArray batch) {
        return batch.rank() == 3 ? (int) batch.size(2) : 1;
    }

    private INDArray transform(INDArray values, INDArray raw, boolean inverse) {
        Kernels kernels = Kernels.forType(values.dataType());
        INDArray result = Nd4j.createUninitialized(kernels.dataType(), values.shape());
        int steps = steps(values);
        int width = features(shape) * steps;
        kernels.chunks().forEach((int) values.size(0), kernels.chunks().size(width), (from, to) -> {
            double[] x = kernels.arrays().samples(values, from, to).toDoubles();
            double[] original = inverse && normalization == Normalization.SAMPLE
                    ? kernels.arrays().samples(raw, from, to).toDoubles()
                    : x;
            for (int start = 0; start < x.length; start += width) {
                Preprocessing fitted = normalization == Normalization.SAMPLE ? fittedTo(original, start, width) : this;
                fitted.transformRow(x, start, steps, inverse);
            }
            kernels.matrix(x, to - from, width).writeTo(result, (long) from * width);
        });
        return result;
    }

    private void transformRow(double[] x, int start, int steps, boolean inverse) {
        int features = features(shape);
        for (int column = 0; column < features; column++) {
            double shift = mean[mean.length == 1 ? 0 : column];
            double scale = deviation[deviation.length == 1 ? 0 : column];
            for (int at = start + column * steps; at < start + (column + 1) * steps; at++) {
                x[at] = inverse ? x[at] * scale + shift : (x[at] - shift) / scale;
            }
        }
    }

    private Preprocessing fittedTo(double[] values, int start, int width) {
        if (hasTime(shape) && Double.isNaN(values[start + width - 1])) {
            double[] unpadded = Arrays.stream(values, start, start + width)
                    .filter(value -> !Double.isNaN(value))
                    .toArray();
            return unpadded.length == 0 ? perSampleOf(values, start, width) : perSampleOf(unpadded, 0, unpadded.length);
        }
        return perSampleOf(values, start, width);
    }

    private Preprocessing perSampleOf(double[] values, int start, int width) {
        double centre = Vectors.sum(values, start, start + width) / width;
        double[] centred = Vectors.generate(width, column -> values[start + column] - centre);
        double spread = divisor(Math.sqrt(Vectors.dot(centred, centred) / width), centre, FLOAT_ROUNDING);
        return new Preprocessing(shape, Normalization.GLOBAL, new double[] {centre}, new double[] {spread}, false);
    }

    static double divisor(double scale, double mean, double rounding) {
        return scale > rounding * Math.abs(mean) ? scale : 1;
    }

    /** Signals are [channels, time], and have one mean and deviation for each channel. */
    static boolean hasTime(int[] shape) {
        return shape.length == 2;
    }
}
