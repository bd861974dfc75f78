package org.psd4j.examples.internal.experiments;

import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Principal components: the columns of {@code axes}, with their variances in descending order. */
record Pca(INDArray mean, INDArray axes, INDArray variances) {

    static Pca of(INDArray rows) {
        INDArray mean = rows.mean(true, 0);
        INDArray centred = rows.sub(mean);
        RealMatrix scatter =
                MatrixUtils.createRealMatrix(centred.transpose().mmul(centred).toDoubleMatrix());
        // ND4J's own decomposition needs LAPACK, which its OpenBLAS lacks on Apple Silicon. Rounding can leave the
        // product not quite symmetric, and only a symmetric matrix gets its eigenvalues sorted.
        EigenDecomposition eigen =
                new EigenDecomposition(scatter.add(scatter.transpose()).scalarMultiply(0.5 / rows.rows()));
        return new Pca(
                mean,
                Nd4j.createFromArray(eigen.getV().getData()).castTo(DataType.FLOAT),
                Nd4j.createFromArray(eigen.getRealEigenvalues()).castTo(DataType.FLOAT));
    }

    Code keeping(int components) {
        INDArray basis = axes.get(NDArrayIndex.all(), NDArrayIndex.interval(0, components))
                .dup();
        return new Code(
                x -> x.sub(mean).mmul(basis), z -> z.mmul(basis.transpose()).addiRowVector(mean));
    }

    /**
     * Whitens rows: equalises the components' variances, and turns back to the pixels' axes. The median variance is
     * added to each, so that the weakest components, which are mostly noise, are not magnified.
     */
    INDArray whiten(INDArray rows) {
        INDArray scaled = axes.divRowVector(Transforms.sqrt(variances.add(variances.medianNumber())));
        return rows.sub(mean).mmul(scaled.mmul(axes.transpose()));
    }
}
