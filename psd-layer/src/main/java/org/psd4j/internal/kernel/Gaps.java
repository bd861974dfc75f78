package org.psd4j.internal.kernel;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Samples, one a row, in which NaN marks a value that is not known. */
public final class Gaps {

    private final Matrix samples;
    private final double[] values;

    public Gaps(Matrix samples) {
        this.samples = samples;
        values = samples.toDoubles();
    }

    public static boolean areIn(Matrix samples) {
        return Double.isNaN(samples.sum());
    }

    /** Returns the samples with zeros in any gaps. */
    public static Matrix zeroed(Matrix samples) {
        return areIn(samples)
                ? new Gaps(samples).filledFrom(samples.kernels().filled(samples.rows(), samples.columns(), 0))
                : samples;
    }

    /**
     * Returns a copy of a batch with NaN wherever the mask is zero.
     *
     * @param mask of the batch's rank. An axis of length 1 stands for all of the batch's
     */
    public static INDArray marked(INDArray batch, INDArray mask) {
        if (mask.rank() != batch.rank()
                || IntStream.range(0, mask.rank())
                        .anyMatch(axis -> mask.size(axis) != 1 && mask.size(axis) != batch.size(axis))) {
            throw new IllegalArgumentException("A mask of %s does not fit samples of %s."
                    .formatted(Arrays.toString(mask.shape()), Arrays.toString(batch.shape())));
        }
        double[] flags = mask.castTo(DataType.DOUBLE).dup('c').data().asDouble();
        if (Arrays.stream(flags).anyMatch(flag -> flag != 0 && flag != 1)) {
            throw new IllegalArgumentException("A mask must hold only 1, for a known value, and 0, for a gap.");
        }
        INDArray factors = Nd4j.createFromArray(Vectors.map(flags, flag -> flag == 0 ? Double.NaN : 1))
                .reshape(mask.shape());
        DataType type = batch.dataType() == DataType.DOUBLE ? DataType.DOUBLE : DataType.FLOAT;
        return batch.castTo(type).mul(factors.castTo(type));
    }

    /** Returns 1 for each known value, and 0 for each gap. */
    public Matrix known() {
        return matrix(at -> Double.isNaN(values[at]) ? 0 : 1);
    }

    /** Returns the samples with the estimates in their gaps. */
    public Matrix filledFrom(Matrix estimates) {
        double[] others = estimates.toDoubles();
        return matrix(at -> Double.isNaN(values[at]) ? others[at] : values[at]);
    }

    /** Gives each run of {@code group} values the mean of its known ones. All is 0 for a group of 0. */
    public Matrix means(int group) {
        double[] means = meansOf(values, group);
        return matrix(at -> means[at]);
    }

    /**
     * Returns what a predictor sees of these samples: a row with gaps loses its {@link #means}, gets zeros in the gaps,
     * and is scaled up to make good their share. The map is linear and symmetric, so it also carries a gradient back.
     */
    public Matrix bridged(Matrix rows, int group) {
        int width = samples.columns();
        double[] given = rows.toDoubles();
        double[] means = meansOf(given, group);
        double[] counts = known().rowSums();
        return matrix(at -> counts[at / width] == width
                ? given[at]
                : Double.isNaN(values[at]) ? 0 : (given[at] - means[at]) * width / counts[at / width]);
    }

    private double[] meansOf(double[] given, int group) {
        double[] means = new double[given.length];
        for (int start = 0; group > 0 && start < given.length; start += group) {
            double sum = 0;
            int count = 0;
            for (int at = start; at < start + group; at++) {
                if (!Double.isNaN(values[at])) {
                    sum += given[at];
                    count++;
                }
            }
            Arrays.fill(means, start, start + group, sum / Math.max(1, count));
        }
        return means;
    }

    private Matrix matrix(IntToDoubleFunction valueAt) {
        return samples.kernels().matrix(Vectors.generate(values.length, valueAt), samples.rows(), samples.columns());
    }
}
