package org.psd4j.zoo.job;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Whitening;
import org.psd4j.zoo.data.Samples;

/**
 * The linear map under which an anomaly model measures distance, chosen from the healthy samples.
 *
 * <p>Samples that form one cloud are whitened, since a fault may leave it in any direction. Samples that form clusters
 * keep their own geometry, since whitening would shrink the very directions that tell the clusters apart. Only their
 * narrowest directions are widened, so that a fault in tightly coupled sensors still shows.
 *
 * @param matrix [width, width], to multiply centred rows by
 * @param mean [1, width]
 * @param clustered whether the samples lie much closer to one another than those of one cloud would
 */
record Metric(INDArray matrix, INDArray mean, boolean clustered) {

    /** The least floor under the eigenvalues, as a share of their mean. */
    private static final double LEAST_FLOOR = 0.001;

    /** The floor with as many samples as values. The small eigenvalues of so few samples are noise. */
    private static final double FLOOR_WHEN_SQUARE = 0.1;

    /** The variance that each direction of clustered samples gains, as a share of the mean variance. */
    private static final double WIDENING = 0.1;

    /** Samples are clustered if their squared distance to a neighbour is below this share of a Gaussian cloud's. */
    private static final double CLUSTERED = 0.6;

    private static final int MOST_COMPARED = 2000;

    /** Below this, a normalised value is constant but for rounding. */
    private static final double LEAST_VARIANCE = 1e-10;

    /**
     * Fits centred samples of [width], after giving each value a variance of one. Normalising by column does not do so
     * for a value that seldom moves, but here its moving is just what matters.
     */
    static Metric standardising(Samples samples, SplittableRandom random) {
        INDArray squares = Nd4j.zeros(DataType.DOUBLE, samples.shape()[0]);
        samples.forEachBatch(
                (batch, from) -> squares.addi(batch.mul(batch).sum(0).castTo(DataType.DOUBLE)));
        INDArray gains = Nd4j.createFromArray(Arrays.stream(squares.toDoubleVector())
                .map(sum -> sum > LEAST_VARIANCE * samples.size() ? Math.sqrt(samples.size() / sum) : 1)
                .toArray());
        Metric scaled = of(samples.map(batch -> batch.mulRowVector(gains.castTo(batch.dataType()))), random);
        return new Metric(scaled.matrix.mulColumnVector(gains), scaled.mean.divRowVector(gains), scaled.clustered);
    }

    /** Fits samples of [width]. */
    static Metric of(Samples samples, SplittableRandom random) {
        int width = samples.shape()[0];
        Whitening whitening = new Whitening(width);
        samples.forEachBatch((batch, from) -> whitening.add(batch));
        double floor = Math.max(LEAST_FLOOR, FLOOR_WHEN_SQUARE * Math.pow((double) width / samples.size(), 2));
        INDArray white = whitening.roots(floor).inverse();
        INDArray mean = Nd4j.createFromArray(new double[][] {whitening.mean()});
        int[] compared = Arrays.stream(Draws.permutation(samples.size(), random))
                .limit(MOST_COMPARED)
                .sorted()
                .toArray();
        INDArray rows = samples.read(compared)
                .castTo(DataType.DOUBLE)
                .subRowVector(mean)
                .mmul(white);
        if (nearness(rows) >= CLUSTERED * nearness(cloudLike(rows, random))) {
            return new Metric(white, mean, false);
        }
        INDArray widened = whitening.roots(floor + WIDENING).root();
        return new Metric(white.mmul(widened).divi(Math.sqrt(whitening.meanVariance())), mean, true);
    }

    /** Random sums of centred rows are Gaussian, and have the rows' covariance. */
    private static INDArray cloudLike(INDArray rows, SplittableRandom random) {
        int count = rows.rows();
        double[] weights = DoubleStream.generate(random::nextGaussian)
                .limit((long) count * count)
                .toArray();
        return Nd4j.createFromArray(weights).reshape(count, count).mmul(rows).divi(Math.sqrt(count));
    }

    /** Returns the median squared distance from a row to its nearest other row. */
    private static double nearness(INDArray rows) {
        double[][] products = rows.mmul(rows.transpose()).toDoubleMatrix();
        double[] nearest = new double[products.length];
        Arrays.setAll(
                nearest,
                row -> IntStream.range(0, products.length)
                        .filter(other -> other != row)
                        .mapToDouble(other -> products[row][row] + products[other][other] - 2 * products[row][other])
                        .min()
                        .orElseThrow());
        Arrays.sort(nearest);
        return nearest[nearest.length / 2];
    }
}
