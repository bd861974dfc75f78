package org.psd4j.spi;

import java.util.Arrays;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.EigenDecomposition;

/**
 * Estimates the covariance V·Λ·Vᵀ of a stream of rows, and gives the ZCA matrix V·(Λ + ε)^(−½)·Vᵀ. It is plain Java,
 * since ND4J has no LAPACK on some platforms.
 */
public final class Whitening {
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
     * @param floor ε, as a share of the mean eigenvalue; it keeps directions that hardly vary from being amplified
     * @return [width, width], symmetric
     * @throws IllegalStateException if the rows do not vary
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
        // In units of the mean eigenvalue, the solver's tolerances do not depend on the data's scale.
        double[][] covariance = new double[width][width];
        for (int i = 0; i < width; i++) {
            for (int j = 0; j <= i; j++) {
                covariance[i][j] = scatter[i][j] * width / trace + (i == j ? floor : 0);
                covariance[j][i] = covariance[i][j];
            }
        }
        EigenDecomposition eigen = new EigenDecomposition(new Array2DRowRealMatrix(covariance, false));
        double[][] whitening = new double[width][width];
        for (int k = 0; k < width; k++) {
            double[] vector = eigen.getEigenvector(k).toArray();
            double gain = 1 / Math.sqrt(eigen.getRealEigenvalue(k) * trace / width / (double) count);
            for (int i = 0; i < width; i++) {
                addScaled(whitening[i], gain * vector[i], vector);
            }
        }
        return whitening;
    }

    private static void addScaled(double[] target, double factor, double[] x) {
        for (int i = 0; i < target.length; i++) {
            target[i] += factor * x[i];
        }
    }
}
