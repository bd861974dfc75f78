package org.psd4j.examples.internal.experiments;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.spi.Whitening;
import org.psd4j.zoo.data.Samples;

/** The classic anomaly scores, as controls. They see all the healthy samples, each column standardised. */
final class Distances {
    /** The usual number of neighbours. */
    static final int NEIGHBOURS = 5;

    private static final int ROWS_PER_PRODUCT = 256;

    private final INDArray mean;
    private final INDArray deviation;
    private final INDArray healthy;
    private final Whitening covariance;

    Distances(Samples samples) {
        INDArray rows = flat(samples.readAll());
        mean = rows.mean(0);
        double[] spreads = rows.max(0).sub(rows.min(0)).toDoubleVector();
        double[] deviations = rows.std(false, 0).toDoubleVector();
        deviation = Nd4j.createFromArray(IntStream.range(0, spreads.length)
                .mapToDouble(column -> spreads[column] > 0 ? deviations[column] : 1)
                .toArray());
        healthy = standardised(samples.readAll());
        covariance = new Whitening(healthy.columns());
        covariance.add(healthy);
    }

    /** The distance to the nearest healthy sample of this rank, from 1. */
    double[] toNeighbours(INDArray raw, int neighbours) {
        INDArray rows = standardised(raw);
        INDArray lengths = healthy.mul(healthy).sum(1);
        DoubleStream.Builder distances = DoubleStream.builder();
        for (int from = 0; from < rows.rows(); from += ROWS_PER_PRODUCT) {
            INDArray some = rows.get(NDArrayIndex.interval(from, Math.min(rows.rows(), from + ROWS_PER_PRODUCT)))
                    .dup();
            try (INDArray squares = some.mmul(healthy.transpose())) {
                squares.muli(-2)
                        .addiRowVector(lengths)
                        .addiColumnVector(some.mul(some).sum(1));
                for (double[] row : squares.toDoubleMatrix()) {
                    Arrays.sort(row);
                    distances.add(Math.sqrt(Math.max(0, row[neighbours - 1])));
                }
            }
        }
        return distances.build().toArray();
    }

    /** Mahalanobis's distance, with this added to the eigenvalues. */
    double[] mahalanobis(INDArray raw, double floor) {
        return centred(raw).mmul(covariance.roots(floor).inverse()).norm2(1).toDoubleVector();
    }

    /** The column which, left free, lowers that distance most: the largest (Px)ⱼ² / Pⱼⱼ for the precision P. */
    int[] mahalanobisBlame(INDArray raw, double floor) {
        INDArray whitening = covariance.roots(floor).inverse();
        INDArray precision = whitening.mmul(whitening);
        double[] diagonal = Nd4j.diag(precision).toDoubleVector();
        return Arrays.stream(centred(raw).mmul(precision).toDoubleMatrix())
                .mapToInt(row -> IntStream.range(0, row.length)
                        .boxed()
                        .max(Comparator.comparingDouble(column -> row[column] * row[column] / diagonal[column]))
                        .orElseThrow())
                .toArray();
    }

    private INDArray centred(INDArray raw) {
        return standardised(raw).subRowVector(Nd4j.createFromArray(covariance.mean()));
    }

    private INDArray standardised(INDArray raw) {
        return flat(raw).subRowVector(mean).diviRowVector(deviation);
    }

    private static INDArray flat(INDArray raw) {
        return raw.castTo(DataType.DOUBLE).reshape('c', raw.size(0), -1);
    }
}
