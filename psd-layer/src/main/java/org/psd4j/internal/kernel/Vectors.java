package org.psd4j.internal.kernel;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;

/** Small helpers on plain arrays. All sum in a fixed order. */
public final class Vectors {
    private Vectors() {}

    public static double sum(double[] values) {
        return sum(values, 0, values.length);
    }

    public static double sum(double[] values, int from, int to) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            sum += values[i];
        }
        return sum;
    }

    public static double dot(double[] a, double[] b) {
        return dot(a, b, a.length);
    }

    /** The dot product of the first {@code length} values, in four chains so that the additions overlap. */
    public static double dot(double[] a, double[] b, int length) {
        double s0 = 0;
        double s1 = 0;
        double s2 = 0;
        double s3 = 0;
        int i = 0;
        for (; i < length - 3; i += 4) {
            s0 += a[i] * b[i];
            s1 += a[i + 1] * b[i + 1];
            s2 += a[i + 2] * b[i + 2];
            s3 += a[i + 3] * b[i + 3];
        }
        for (; i < length; i++) {
            s0 += a[i] * b[i];
        }
        return (s0 + s1) + (s2 + s3);
    }

    /** Adds factor · x to {@code target} in place. */
    public static void addScaled(double[] target, double factor, double[] x) {
        addScaled(target, factor, x, target.length);
    }

    /** Adds factor · x to the first {@code length} values of {@code target} in place. */
    public static void addScaled(double[] target, double factor, double[] x, int length) {
        for (int i = 0; i < length; i++) {
            target[i] += factor * x[i];
        }
    }

    /**
     * Adds factors[i] · rows[i] to {@code target}, for i below {@code count}. Four at a time halves the memory traffic.
     */
    public static void addScaled(double[] target, double[] factors, double[][] rows, int count) {
        int row = 0;
        for (; row + 4 <= count; row += 4) {
            addFour(target, factors, rows, row);
        }
        for (; row < count; row++) {
            addScaled(target, factors[row], rows[row]);
        }
    }

    private static void addFour(double[] target, double[] factors, double[][] rows, int first) {
        double a = factors[first];
        double b = factors[first + 1];
        double c = factors[first + 2];
        double d = factors[first + 3];
        double[] w = rows[first];
        double[] x = rows[first + 1];
        double[] y = rows[first + 2];
        double[] z = rows[first + 3];
        for (int i = 0; i < target.length; i++) {
            target[i] += (a * w[i] + b * x[i]) + (c * y[i] + d * z[i]);
        }
    }

    public static double[] map(double[] values, DoubleUnaryOperator function) {
        return generate(values.length, i -> function.applyAsDouble(values[i]));
    }

    public static double[] generate(int length, IntToDoubleFunction function) {
        double[] values = new double[length];
        Arrays.setAll(values, function);
        return values;
    }

    public static double largestMagnitude(double[] values) {
        double largest = 0;
        for (double value : values) {
            largest = Math.max(largest, Math.abs(value));
        }
        return largest;
    }

    /** Returns an array for each row. */
    public static double[][] rows(Matrix matrix) {
        double[] values = matrix.toDoubles();
        int width = matrix.columns();
        double[][] rows = new double[matrix.rows()][];
        Arrays.setAll(rows, row -> Arrays.copyOfRange(values, row * width, (row + 1) * width));
        return rows;
    }

    /** The inverse of {@link #rows}. */
    public static Matrix matrix(Kernels kernels, double[][] rows) {
        DoubleBuffer values = DoubleBuffer.allocate(rows.length * rows[0].length);
        Arrays.stream(rows).forEach(values::put);
        return kernels.matrix(values.array(), rows.length, rows[0].length);
    }
}
