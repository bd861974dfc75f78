package org.psd4j.spi;

import java.util.stream.IntStream;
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

    private final INDArray mean;
    /** The sum of centred products. */
    private final INDArray scatter;

    private long count;

    /**
     * The two square roots of a covariance, each [width, width] and symmetric.
     *
     * @param inverse whitens centred rows
     * @param root undoes that
     */
    public record Roots(INDArray inverse, INDArray root) {}

    /** Starts an estimate for rows of this many values. */
    public Whitening(int width) {
        mean = Nd4j.zeros(DataType.DOUBLE, 1, width);
        scatter = Nd4j.zeros(DataType.DOUBLE, width, width);
    }

    /** Adds [rows, width], by the pairwise update of Chan, Golub and LeVeque. */
    public void add(INDArray rows) {
        long added = rows.size(0);
        INDArray values = rows.castTo(DataType.DOUBLE);
        INDArray ownMean = values.mean(true, 0);
        INDArray shift = ownMean.sub(mean);
        double share = (double) added / (double) (count + added);
        INDArray centred = Nd4j.vstack(values.subRowVector(ownMean), shift.mul(Math.sqrt(share * (double) count)));
        scatter.addi(centred.transpose().mmul(centred));
        mean.addi(shift.muli(share));
        count += added;
    }

    /** {@return [width], the mean of the rows so far} */
    public double[] mean() {
        return mean.toDoubleVector();
    }

    /** {@return the mean of the columns' variances, which is the mean eigenvalue} */
    public double meanVariance() {
        return IntStream.range(0, scatter.rows())
                        .mapToDouble(i -> scatter.getDouble(i, i))
                        .sum()
                / ((double) count * scatter.rows());
    }

    /**
     * Computes the roots of the floored covariance. Its time grows with the cube of the width.
     *
     * @param floor ε, as a positive share of the mean eigenvalue; it limits the gain where rows hardly vary
     * @return both roots, as doubles
     * @throws IllegalStateException if the rows do not vary, or the floor leaves the covariance singular
     */
    public Roots roots(double floor) {
        if (!(meanVariance() > 0)) {
            throw new IllegalStateException("The samples are all equal, so there is nothing to learn from them.");
        }
        INDArray identity = Nd4j.eye(scatter.rows()).castTo(DataType.DOUBLE);
        INDArray covariance = scatter.div(count).addi(identity.mul(floor * meanVariance()));
        // The coupled Newton–Schulz iteration: with eigenvalues scaled into (0, 1], Y tends to the root and Z to Y⁻¹.
        double norm = covariance.norm2Number().doubleValue();
        INDArray root = covariance.divi(norm);
        INDArray inverse = identity;
        for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
            INDArray step = inverse.mmul(root).rsubi(identity);
            if (step.amaxNumber().doubleValue() < TOLERANCE) {
                return new Roots(inverse.div(Math.sqrt(norm)), root.mul(Math.sqrt(norm)));
            }
            step.muli(0.5).addi(identity);
            root = root.mmul(step);
            inverse = step.mmul(inverse);
        }
        throw new IllegalStateException("The covariance cannot be whitened. Give its eigenvalues a higher floor.");
    }
}
