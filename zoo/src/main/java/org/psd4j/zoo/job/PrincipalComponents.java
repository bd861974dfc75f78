package org.psd4j.zoo.job;

import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.spi.Draws;

/**
 * The strongest directions of some rows, by subspace iteration, which never forms their covariance.
 *
 * @param axes [width, components], orthonormal
 */
record PrincipalComponents(INDArray mean, INDArray axes) {
    private static final int ITERATIONS = 8;

    /** Spare directions make the wanted ones converge. */
    private static final int SPARE = 24;

    static PrincipalComponents of(INDArray rows, int components) {
        INDArray mean = rows.mean(0);
        INDArray centred = rows.subRowVector(mean);
        centred.divi(Math.max(Float.MIN_NORMAL, centred.amaxNumber().doubleValue()));
        int count = Math.min(rows.columns(), components + SPARE);
        INDArray axes = Nd4j.createFromArray(Draws.at(0)
                        .doubles((long) rows.columns() * count, -1, 1)
                        .toArray())
                .reshape(rows.columns(), count);
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            axes = leftSingularVectors(Nd4j.gemm(centred, centred.mmul(axes.castTo(rows.dataType())), true, false));
        }
        INDArray strongest = axes.get(NDArrayIndex.all(), NDArrayIndex.interval(0, Math.min(count, components)));
        return new PrincipalComponents(mean, strongest.castTo(rows.dataType()).dup());
    }

    /** Returns the nearest rows that these directions can make. */
    INDArray project(INDArray rows) {
        return rows.subRowVector(mean).mmul(axes).mmul(axes.transpose()).addiRowVector(mean);
    }

    /** In descending order. ND4J's own decomposition needs LAPACK, which not every platform has. */
    private static INDArray leftSingularVectors(INDArray matrix) {
        return Nd4j.createFromArray(
                new SingularValueDecomposition(MatrixUtils.createRealMatrix(matrix.toDoubleMatrix()))
                        .getU()
                        .getData());
    }
}
