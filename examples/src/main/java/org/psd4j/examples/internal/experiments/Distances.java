package org.psd4j.examples.internal.experiments;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.apache.commons.math3.util.MathArrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.spi.Whitening;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.data.Scaling;

/** The classic anomaly scores, as controls. They see all the healthy samples, standardised as a model's are. */
final class Distances {
    private static final int NEIGHBOURS = 5;

    private final Preprocessing preprocessing;
    private final INDArray healthy;
    private final Whitening covariance;

    Distances(Samples samples) {
        preprocessing = Scaling.fit(Normalization.COLUMN, samples, warning -> {});
        healthy = standardised(samples.readAll());
        covariance = new Whitening(healthy.columns());
        covariance.add(healthy);
    }

    /** The mean distance to the five nearest healthy samples. */
    double[] toNeighbours(INDArray raw) {
        double[][] known = healthy.toDoubleMatrix();
        return Arrays.stream(standardised(raw).toDoubleMatrix())
                .mapToDouble(row -> Arrays.stream(known)
                        .mapToDouble(other -> MathArrays.distance(row, other))
                        .sorted()
                        .limit(NEIGHBOURS)
                        .average()
                        .orElseThrow())
                .toArray();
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
        return preprocessing.apply(raw.castTo(DataType.DOUBLE)).reshape('c', raw.size(0), -1);
    }
}
