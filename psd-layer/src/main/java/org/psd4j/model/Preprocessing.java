package org.psd4j.model;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;

/** The way from raw samples to a network's input: their shape, and a normalisation with its statistics. Immutable. */
public final class Preprocessing {
    /** A deviation this small beside its mean is rounding, and is not divided by. */
    private static final double CONSTANT = 1e-7;

    private final int[] shape;
    private final Normalization normalization;
    private final double[] mean;
    private final double[] deviation;

    @JsonCreator
    private Preprocessing(
            @JsonProperty("shape") int[] shape,
            @JsonProperty("normalization") Normalization normalization,
            @JsonProperty("mean") double[] mean,
            @JsonProperty("deviation") double[] deviation) {
        if ((shape.length != 1 && shape.length != 3) || Arrays.stream(shape).anyMatch(size -> size < 1)) {
            throw new IllegalArgumentException(
                    "A sample's shape must be [width] or that of an image, but got " + Arrays.toString(shape) + ".");
        }
        this.shape = shape.clone();
        this.normalization = normalization;
        this.mean = mean;
        this.deviation = deviation;
    }

    /** Passes samples of this shape, such as (784) or (1, 28, 28), on as they are. */
    public static Preprocessing none(int... shape) {
        return new Preprocessing(shape, Normalization.NONE, new double[0], new double[0]);
    }

    /** Gives each sample of this shape zero mean and unit deviation. */
    public static Preprocessing perSample(int... shape) {
        return new Preprocessing(shape, Normalization.SAMPLE, new double[0], new double[0]);
    }

    /** Measures what the normalisation needs, in at most one pass over the data. */
    public static Preprocessing fit(Normalization normalization, DataSetIterator data) {
        if (data.resetSupported()) {
            data.reset();
        }
        if (!data.hasNext()) {
            throw new IllegalArgumentException("There is nothing to measure: the iterator gave no batches.");
        }
        INDArray first = data.next().getFeatures();
        int[] shape =
                Arrays.stream(first.shape()).skip(1).mapToInt(Math::toIntExact).toArray();
        if (normalization == Normalization.NONE || normalization == Normalization.SAMPLE) {
            return new Preprocessing(shape, normalization, new double[0], new double[0]);
        }
        Moments moments = new Moments(first);
        data.forEachRemaining(batch -> moments.add(batch.getFeatures()));
        double[] mean = moments.means();
        double[] variance = moments.variances();
        if (normalization == Normalization.GLOBAL) {
            double grand = Vectors.sum(mean) / mean.length;
            double total =
                    Vectors.sum(variance) + Vectors.sum(Vectors.map(mean, value -> (value - grand) * (value - grand)));
            return new Preprocessing(
                    shape, normalization, new double[] {grand}, new double[] {divisor(total / mean.length, grand)});
        }
        double[] deviation = normalization == Normalization.CENTER
                ? new double[] {1}
                : Vectors.generate(mean.length, column -> divisor(variance[column], mean[column]));
        return new Preprocessing(shape, normalization, mean, deviation);
    }

    /** Returns the shape of one sample. */
    public int[] shape() {
        return shape.clone();
    }

    public Normalization normalization() {
        return normalization;
    }

    /** Returns a batch as the network takes it. Samples may come in their shape, or flat. */
    public INDArray apply(INDArray raw) {
        INDArray shaped = shaped(raw);
        return normalization == Normalization.NONE ? shaped : transform(shaped, shaped, false);
    }

    /** Takes values in the network's units, such as reconstructions of {@code raw}, back to those of {@code raw}. */
    public INDArray invert(INDArray values, INDArray raw) {
        return normalization == Normalization.NONE ? shaped(values) : transform(shaped(values), shaped(raw), true);
    }

    private INDArray shaped(INDArray batch) {
        long[] expected = LongStream.concat(
                        LongStream.of(batch.rank() == 0 ? 0 : batch.size(0)),
                        Arrays.stream(shape).asLongStream())
                .toArray();
        boolean flat = batch.rank() == 2 && batch.size(1) == width();
        if (batch.length() == 0 || !(flat || Arrays.equals(expected, batch.shape()))) {
            throw new IllegalArgumentException("The model expects a batch of samples of %s but got %s."
                    .formatted(Arrays.toString(shape), Arrays.toString(batch.shape())));
        }
        return Kernels.forType(batch.dataType()).contiguous(batch).reshape(expected);
    }

    private int width() {
        return Arrays.stream(shape).reduce(1, Math::multiplyExact);
    }

    private INDArray transform(INDArray values, INDArray raw, boolean inverse) {
        Kernels kernels = Kernels.forType(values.dataType());
        INDArray result = Nd4j.createUninitialized(kernels.dataType(), values.shape());
        int width = width();
        kernels.forEachChunk((int) values.size(0), kernels.chunkSize(width), (from, to) -> {
            double[] x = kernels.samples(values, from, to).toDoubles();
            double[] original = inverse && normalization == Normalization.SAMPLE
                    ? kernels.samples(raw, from, to).toDoubles()
                    : x;
            for (int start = 0; start < x.length; start += width) {
                Preprocessing fitted = normalization == Normalization.SAMPLE ? fittedTo(original, start, width) : this;
                fitted.transformRow(x, start, width, inverse);
            }
            kernels.matrix(x, to - from, width).writeTo(result, (long) from * width);
        });
        return result;
    }

    private void transformRow(double[] x, int start, int width, boolean inverse) {
        for (int column = 0; column < width; column++) {
            double shift = mean[mean.length == 1 ? 0 : column];
            double scale = deviation[deviation.length == 1 ? 0 : column];
            x[start + column] = inverse ? x[start + column] * scale + shift : (x[start + column] - shift) / scale;
        }
    }

    private Preprocessing fittedTo(double[] values, int start, int width) {
        double centre = Vectors.sum(values, start, start + width) / width;
        double[] centred = Vectors.generate(width, column -> values[start + column] - centre);
        double spread = divisor(Vectors.dot(centred, centred) / width, centre);
        return new Preprocessing(shape, Normalization.GLOBAL, new double[] {centre}, new double[] {spread});
    }

    private static double divisor(double variance, double mean) {
        return Math.sqrt(variance) > CONSTANT * Math.abs(mean) ? Math.sqrt(variance) : 1;
    }
}
