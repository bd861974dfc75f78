package org.psd4j.internal.anomaly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.junit.jupiter.api.Test;
import org.psd4j.internal.anomaly.NearestAtom.Finding;

/** The score and its blame against least squares by QR, on five channels of two steps. */
class NearestAtomTest {
    private static final int CHANNELS = 5;
    private static final int STEPS = 2;
    private static final int INPUTS = CHANNELS * STEPS;
    private static final int ATOMS = 40;
    private static final double CONSTANT = 30;

    private final Random random = new Random(1);
    private final double[][] map = gaussian(INPUTS, INPUTS + 1, 1);
    private final double[] offset = gaussian(1, INPUTS + 1, 1)[0];
    private final double[][] atoms = gaussian(INPUTS + 1, ATOMS, 3);
    private final NearestAtom nearest;

    NearestAtomTest() {
        Arrays.stream(map).forEach(row -> row[INPUTS] = 0);
        offset[INPUTS] = CONSTANT;
        Arrays.fill(atoms[INPUTS], CONSTANT);
        nearest = new NearestAtom(map, offset, atoms, CHANNELS);
    }

    private double[][] gaussian(int rows, int columns, double deviation) {
        return Stream.generate(() -> IntStream.range(0, columns)
                        .mapToDouble(column -> deviation * random.nextGaussian())
                        .toArray())
                .limit(rows)
                .toArray(double[][]::new);
    }

    /** Every other sample has gaps, and every tenth has lost a whole channel. */
    private double[][] samples(int count) {
        double[][] samples = gaussian(count, INPUTS, 1);
        for (int row = 0; row < count; row += 2) {
            for (int input : random.ints(3, 0, INPUTS).toArray()) {
                samples[row][input] = Double.NaN;
            }
            Arrays.fill(samples[row], 0, row % 10 == 0 ? STEPS : 0, Double.NaN);
        }
        return samples;
    }

    /** The least residual over the atoms, their codes from 0 up, the missing values and the free ones. */
    private double residual(double[] sample, IntPredicate free) {
        RealVector mapped = MatrixUtils.createRealVector(offset);
        List<double[]> directions = new ArrayList<>();
        for (int input = 0; input < INPUTS; input++) {
            if (Double.isNaN(sample[input]) || free.test(input)) {
                directions.add(map[input]);
            } else {
                mapped = mapped.add(MatrixUtils.createRealVector(map[input]).mapMultiply(sample[input]));
            }
        }
        double least = Double.POSITIVE_INFINITY;
        for (double[] atom : MatrixUtils.createRealMatrix(atoms).transpose().getData()) {
            RealMatrix columns = MatrixUtils.createRealMatrix(
                            Stream.concat(Stream.of(atom), directions.stream()).toArray(double[][]::new))
                    .transpose();
            RealVector weights = new QRDecomposition(columns).getSolver().solve(mapped);
            if (weights.getEntry(0) >= 0) {
                least = Math.min(least, columns.operate(weights).getDistance(mapped));
            }
        }
        return least;
    }

    @Test
    void theScoreAndBlameAreThoseOfLeastSquaresOverTheFreeValues() {
        double[][] samples = samples(100);
        List<Finding> found = nearest.examine(samples);
        for (int row = 0; row < samples.length; row++) {
            double[] sample = samples[row];
            long known = Arrays.stream(sample).filter(Double::isFinite).count();
            assertThat(found.get(row).score())
                    .isCloseTo(residual(sample, input -> false) / Math.sqrt(known), within(1e-10));
            assertThat(found.get(row).channel())
                    .isEqualTo(IntStream.range(0, CHANNELS)
                            .boxed()
                            .min(Comparator.comparingDouble(
                                    channel -> residual(sample, input -> input / STEPS == channel)))
                            .orElseThrow());
        }
    }

    @Test
    void aSampleGetsTheSameBitsAloneAndInCompany() {
        double[][] samples = samples(1500);
        List<Finding> alone = Arrays.stream(samples)
                .map(sample -> nearest.examine(new double[][] {sample}).get(0))
                .toList();
        assertThat(nearest.examine(samples)).isEqualTo(alone);
        assertThat(nearest.scores(samples))
                .containsExactly(alone.stream().mapToDouble(Finding::score).toArray());
    }

    @Test
    void aHugeReadingGetsAHugeFiniteScoreAndTheBlame() {
        for (double reading : new double[] {1e12, 3.4e38, -1e155, 1e300, Double.MAX_VALUE, Double.NEGATIVE_INFINITY}) {
            double[][] samples = samples(2 * INPUTS);
            Arrays.setAll(samples, row -> {
                samples[row][row / 2] = reading;
                return samples[row];
            });
            List<Finding> found = nearest.examine(samples);
            for (int row = 0; row < samples.length; row++) {
                assertThat(found.get(row).score()).isBetween(1e10, (double) Float.MAX_VALUE);
                assertThat(found.get(row).channel()).isEqualTo(row / 2 / STEPS);
            }
        }
    }

    @Test
    void blameNeverGoesToAMissingChannel() {
        double[][] samples = new double[2][INPUTS];
        Arrays.stream(samples).forEach(sample -> Arrays.fill(sample, Double.NaN));
        samples[0][INPUTS - 1] = 0;
        List<Finding> found = nearest.examine(samples);
        assertThat(found.get(0).channel()).isEqualTo(CHANNELS - 1);
        assertThat(found.get(1)).isEqualTo(new Finding(0, -1));
    }
}
