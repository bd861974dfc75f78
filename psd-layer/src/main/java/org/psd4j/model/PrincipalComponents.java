package org.psd4j.model;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.classify.Subspace;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * The directions in which rows vary most. They are the usual control for sparse codes, and make wide features small.
 */
public final class PrincipalComponents {
    private static final int ITERATIONS = 8;

    /** Spare directions make the wanted ones converge. */
    private static final int SPARE = 24;

    private final INDArray mean;
    private final INDArray axes;
    private final double[] variances;

    private PrincipalComponents(INDArray mean, INDArray axes, double[] variances) {
        this.mean = mean;
        this.axes = axes;
        this.variances = variances;
    }

    /**
     * Finds the components by subspace iteration, in time that is linear in the rows and in their width.
     *
     * @param rows [samples, width]
     * @return that many components, or the width if that is less
     * @throws IllegalArgumentException unless the rows are a matrix of finite values, and the count is positive
     */
    public static PrincipalComponents of(INDArray rows, int count) {
        return of(rows, count, ITERATIONS);
    }

    static PrincipalComponents of(INDArray rows, int count, int iterations) {
        if (rows.rank() != 2 || rows.length() == 0 || count < 1) {
            throw new IllegalArgumentException(
                    "Expected rows of [samples, width] and a positive count, but got %s and %d."
                            .formatted(Arrays.toString(rows.shape()), count));
        }
        Kernels kernels = Kernels.forType(rows.dataType());
        return kernels.memory().scoped(() -> {
            // Scaling by the largest value keeps the squares within a float's range.
            double scale = Math.max(Float.MIN_NORMAL, rows.amaxNumber().doubleValue());
            Matrix scaled = kernels.arrays().samples(rows).scaled(1 / scale);
            Matrix mean = scaled.columnSums().scaled(1.0 / scaled.rows());
            if (!Double.isFinite(mean.sum())) {
                throw new IllegalArgumentException("The features hold NaN or infinity.");
            }
            Subspace strongest = Subspace.of(scaled.plusRow(mean.scaled(-1)), count + SPARE, iterations);
            int found = strongest.basis().rows();
            int kept = Math.min(count, found);
            // ND4J's own decomposition needs LAPACK, which not every platform has.
            SingularValueDecomposition small =
                    new SingularValueDecomposition(MatrixUtils.createRealMatrix(IntStream.range(0, found)
                            .mapToObj(row -> Arrays.copyOfRange(strongest.covariance(), row * found, (row + 1) * found))
                            .toArray(double[][]::new)));
            Matrix turn = kernels.matrix(
                    Vectors.generate(kept * found, at -> small.getU().getEntry(at % found, at / found)), kept, found);
            double[] values = small.getSingularValues();
            return kernels.memory()
                    .unscoped(() -> new PrincipalComponents(
                            kernels.arrays().toArray(mean.scaled(scale)),
                            kernels.arrays()
                                    .toArray(turn.times(strongest.basis()).transposed()),
                            Vectors.generate(kept, index -> values[index] * scale * scale)));
        });
    }

    /** {@return the variance along each component, in descending order} */
    public double[] variances() {
        return variances.clone();
    }

    /** {@return the coordinates, [samples, components], of rows of [samples, width]} */
    public INDArray encode(INDArray rows) {
        return rows.castTo(axes.dataType()).subRowVector(mean).mmul(axes);
    }

    /** {@return the rows that have these coordinates} */
    public INDArray decode(INDArray coordinates) {
        return coordinates.castTo(axes.dataType()).mmul(axes.transpose()).addiRowVector(mean);
    }

    INDArray mean() {
        return mean;
    }

    /** Returns [width, components]. */
    INDArray axes() {
        return axes;
    }
}
