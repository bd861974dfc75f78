package org.psd4j.internal.classify;

import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;

/** Subtracts the mean from the features, and turns a solution on the result into weights for the originals. */
final class CentredFeatures {
    /** Wide features are read this many columns at a time, so that they are never copied whole. */
    private static final int BLOCK = 2048;

    /** The Gram matrix is symmetric, so only its upper part is computed, in this many bands of columns. */
    private static final int BANDS = 6;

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

    DesignMatrix design() {
        int samples = features.rows();
        if (!dual) {
            Matrix centred = centred(0, features.columns());
            return new DesignMatrix(centred, Preconditioner.of(centred), centred.squaredNorm() / samples);
        }
        List<Matrix> bands = new ArrayList<>();
        double squares = 0;
        for (int from = 0; from < features.columns(); from += BLOCK) {
            Matrix block = centred(from, Math.min(features.columns(), from + BLOCK));
            for (int band = 0; band < Math.min(BANDS, samples); band++) {
                Matrix rows = block.rowRange(edge(band), edge(band + 1));
                Matrix product = block.rowRange(0, edge(band + 1)).times(rows.transposed());
                if (from == 0) {
                    bands.add(product);
                } else {
                    bands.set(band, bands.get(band).plus(product));
                }
            }
            squares += block.squaredNorm();
        }
        return new DesignMatrix(mirrored(bands), null, squares / samples);
    }

    /** Returns W, width × classes. */
    INDArray weights(Iterate solution) {
        int classes = solution.intercept().length;
        Matrix coefficients =
                kernels.matrix(solution.coefficients(), solution.coefficients().length / classes, classes);
        if (!dual) {
            return kernels.arrays().toArray(coefficients);
        }
        INDArray weights = Nd4j.createUninitialized(kernels.dataType(), features.columns(), classes);
        for (int from = 0; from < features.columns(); from += BLOCK) {
            Matrix block = centred(from, Math.min(features.columns(), from + BLOCK));
            coefficients.weightedSums(block).writeTo(weights, (long) from * classes);
        }
        return weights;
    }

    INDArray bias(Iterate solution, INDArray weights) {
        return kernels.arrays()
                .toArray(kernels.row(solution.intercept())
                        .minus(kernels.row(mean).times(kernels.arrays().samples(weights))));
    }

    private Matrix centred(int from, int to) {
        return kernels.memory().scoped(() -> {
            Matrix block = kernels.arrays().columns(features, from, to);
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

    /** Returns the first sample of a band. */
    private int edge(int band) {
        return (int) ((long) band * features.rows() / Math.min(BANDS, features.rows()));
    }

    /** Completes the Gram matrix from the bands of its upper part. */
    private Matrix mirrored(List<Matrix> bands) {
        List<Matrix> rows = new ArrayList<>();
        for (int band = 0; band < bands.size(); band++) {
            Matrix row = bands.get(band).transposed();
            for (Matrix later : bands.subList(band + 1, bands.size())) {
                row = row.beside(later.rowRange(edge(band), edge(band + 1)));
            }
            rows.add(row);
        }
        return kernels.stack(rows);
    }
}
