package org.psd4j.model;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.nd4j.linalg.factory.Nd4j;
import java.util.Objects;

/** Features less their mean, and the way back from a solution on them to weights for the originals. */
final class CentredFeatures {
    /** Wide features are read this many columns at a time, so that they are never copied whole. */
    private static final int BLOCK = 2048;

    private final INDArray features;
    private final Kernels kernels;
    private final boolean dual;
    private final double[] mean;

    CentredFeatures(INDArray features) {
        this.features = features;
        this.kernels = Kernels.forType(features.dataType());
        this.dual = features.columns() > features.rows();
        this.mean = new double[features.columns()];
    }

    Space space() {
        int samples = features.rows();
        if (!dual) {
            Matrix centred = centred(0, features.columns());
            double[] covariance = centred.columns() <= BLOCK ? centred.weightedSums(centred).scaled(1.0 / samples).toDoubles() : null;
            return new Space(centred, false, covariance, centred.squaredNorm() / samples);
        }
        Matrix gram = null;
        double squares = 0;
        for (int from = 0; from < features.columns(); from += BLOCK) {
            Matrix block = centred(from, Math.min(features.columns(), from + BLOCK));
            Matrix product = block.times(block.transposed());
            gram = gram == null ? product : gram.plus(product);
            squares += block.squaredNorm();
        }
        return new Space(Objects.requireNonNull(gram), true, null, squares / samples);
    }

    /** Returns W, width × classes. */
    INDArray weights(Point solution) {
        int classes = solution.intercept().length;
        Matrix coefficients = kernels.matrix(solution.coefficients(), solution.coefficients().length / classes, classes);
        if (!dual) {
            return kernels.toArray(coefficients);
        }
        INDArray weights = Nd4j.createUninitialized(kernels.dataType(), features.columns(), classes);
        for (int from = 0; from < features.columns(); from += BLOCK) {
            Matrix block = centred(from, Math.min(features.columns(), from + BLOCK));
            coefficients.weightedSums(block).writeTo(weights, (long) from * classes);
        }
        return weights;
    }

    INDArray bias(Point solution, INDArray weights) {
        return kernels.toArray(kernels.row(solution.intercept()).minus(kernels.row(mean).times(kernels.samples(weights))));
    }

    private Matrix centred(int from, int to) {
        return kernels.scoped(() -> {
            Matrix block = kernels.columns(features, from, to);
            Matrix blockMean = block.columnSums().scaled(1.0 / block.rows());
            double[] values = blockMean.toDoubles();
            for (int column = from; column < to; column++) {
                mean[column] = values[column - from];
                if (!Double.isFinite(mean[column])) {
                    throw new IllegalArgumentException("Feature " + column + " holds NaN or infinity.");
                }
            }
            return block.plusRow(blockMean.scaled(-1)).detached();
        });
    }
}
