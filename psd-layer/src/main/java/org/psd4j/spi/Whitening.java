package org.psd4j.spi;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Estimates the covariance V·Λ·Vᵀ of a stream of rows, and gives the ZCA matrix V·(Λ + ε)^(−½)·Vᵀ. It uses products
 * alone: ND4J has no LAPACK on some platforms, and Commons Math's eigensolver fails on the many equal eigenvalues of a
 * table with more columns than rows.
 */
public final class Whitening {
    private static final int MOST_ITERATIONS = 60;
    private static final double TOLERANCE = 1e-9;

    private final double[] mean;
    /** The lower triangle of the sum of centred products. */
    private final double[][] scatter;

    private long count;

    /** Starts an estimate for rows of this many values. */
    public Whitening(int width) {
        mean = new double[width];
        scatter = new double[width][];
        Arrays.setAll(scatter, row -> new double[row + 1]);
    }

    /** Adds a row of [width], by Welford's update. */
    public void add(double[] row) {
        count++;
        double[] centred = new double[mean.length];
        for (int i = 0; i < mean.length; i++) {
            centred[i] = row[i] - mean[i];
            mean[i] += centred[i] / (double) count;
            addScaled(scatter[i], centred[i] * (double) (count - 1) / (double) count, centred);
        }
    }

    /** {@return [width], the mean of the rows so far} */
    public double[] mean() {
        return mean.clone();
    }

    /**
     * Computes the matrix that whitens centred rows. Its time grows with the cube of the width.
     *
     * @param floor ε, as a positive share of the mean eigenvalue; it limits the gain where rows hardly vary
     * @return [width, width], symmetric
     * @throws IllegalStateException if the rows do not vary, or the floor leaves the covariance singular
     */
    public double[][] matrix(double floor) {
        int width = mean.length;
        double trace = 0;
        for (int i = 0; i < width; i++) {
            trace += scatter[i][i];
        }
        if (!(trace > 0)) {
            throw new IllegalStateException("The samples are all equal, so there is nothing to learn from them.");
        }
        double[][] covariance = new double[width][width];
        for (int i = 0; i < width; i++) {
            for (int j = 0; j <= i; j++) {
                covariance[i][j] = (scatter[i][j] + (i == j ? floor * trace / width : 0)) / (double) count;
                covariance[j][i] = covariance[i][j];
            }
        }
        return inverseRoot(Nd4j.createFromArray(covariance)).toDoubleMatrix();
    }

    /** The coupled Newton–Schulz iteration: with eigenvalues scaled into (0, 1], Y tends to the root and Z to Y⁻¹. */
    private static INDArray inverseRoot(INDArray matrix) {
        double norm = matrix.norm2Number().doubleValue();
        INDArray identity = Nd4j.eye(matrix.rows()).castTo(DataType.DOUBLE);
        INDArray root = matrix.div(norm);
        INDArray inverse = identity;
        for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
            INDArray step = inverse.mmul(root).rsubi(identity);
            if (step.amaxNumber().doubleValue() < TOLERANCE) {
                return inverse.div(Math.sqrt(norm));
            }
            step.muli(0.5).addi(identity);
            root = root.mmul(step);
            inverse = step.mmul(inverse);
        }
        throw new IllegalStateException("The covariance cannot be whitened. Give its eigenvalues a higher floor.");
    }

    private static void addScaled(double[] target, double factor, double[] x) {
        for (int i = 0; i < target.length; i++) {
            target[i] += factor * x[i];
        }
    }
}
