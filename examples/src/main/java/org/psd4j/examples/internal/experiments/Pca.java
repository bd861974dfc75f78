package org.psd4j.examples.internal.experiments;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Principal components: the columns of {@code axes}, with their variances in ascending order. */
record Pca(INDArray mean, INDArray axes, INDArray variances) {

    static Pca of(INDArray rows) {
        INDArray mean = rows.mean(true, 0);
        INDArray centred = rows.sub(mean);
        INDArray axes = centred.transpose()
                .mmul(centred)
                .divi(rows.rows())
                .castTo(DataType.DOUBLE)
                .dup('f');
        INDArray variances = Eigen.symmetricGeneralizedEigenvalues(axes, true); // in place
        return new Pca(
                mean,
                axes.castTo(DataType.FLOAT),
                variances.castTo(DataType.FLOAT).ravel());
    }

    Code keeping(int components) {
        INDArray basis = axes.get(
                        NDArrayIndex.all(), NDArrayIndex.interval(axes.columns() - components, axes.columns()))
                .dup();
        return new Code(
                x -> x.sub(mean).mmul(basis), z -> z.mmul(basis.transpose()).addiRowVector(mean));
    }

    /** Equalises the variances and turns back to the pixels' axes. The floor keeps the weakest, mostly noise, down. */
    INDArray whiten(INDArray rows) {
        INDArray scaled = axes.divRowVector(Transforms.sqrt(variances.add(variances.medianNumber())));
        return rows.sub(mean).mmul(scaled.mmul(axes.transpose()));
    }
}
