package org.psd4j.model;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;

/** Each feature's mean and variance over batches, summed about the first sample so that large offsets do no harm. */
final class Moments {
    private final double[] origin;
    private final double[] sums;
    private final double[] squares;
    private long count;

    Moments(INDArray first) {
        int width = Math.toIntExact(first.length() / first.size(0));
        origin = Arrays.copyOf(values(first), width);
        sums = new double[width];
        squares = new double[width];
        add(first);
    }

    void add(INDArray batch) {
        double[] values = values(batch);
        for (int start = 0; start < values.length; start += origin.length, count++) {
            for (int column = 0; column < origin.length; column++) {
                double value = values[start + column] - origin[column];
                sums[column] += value;
                squares[column] += value * value;
            }
        }
    }

    double[] means() {
        return Vectors.generate(origin.length, column -> origin[column] + sums[column] / count);
    }

    double[] variances() {
        return Vectors.generate(
                origin.length, column -> Math.max(0, squares[column] / count - Math.pow(sums[column] / count, 2)));
    }

    private static double[] values(INDArray batch) {
        Kernels kernels = Kernels.forType(batch.dataType());
        return kernels.scoped(() -> kernels.samples(batch).toDoubles());
    }
}
