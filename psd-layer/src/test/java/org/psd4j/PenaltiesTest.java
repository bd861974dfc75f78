package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.Solution;
import org.psd4j.solver.SparseSolver;

/** Atom weights, the elastic net, groups and non-negative atoms. */
class PenaltiesTest {

    private static final INDArray ATOMS = unitColumns(DataType.DOUBLE, 1, 12, 16);
    private static final INDArray SIGNALS = gaussian(DataType.DOUBLE, 2, 6, 12);
    private static final double[] WEIGHTS =
            IntStream.range(0, 16).mapToDouble(atom -> 0.5 + atom / 8.0).toArray();

    static Stream<SparseSolver> solvers() {
        return Stream.of(
                        SparseSolver.automatic(),
                        SparseSolver.fista(),
                        SparseSolver.featureSign(),
                        SparseSolver.coordinateDescent())
                .map(solver -> solver.tolerance(1e-10));
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void weightedElasticNetCodesMeetTheOptimalityConditions(SparseSolver solver) {
        for (boolean nonNegative : new boolean[] {false, true}) {
            INDArray codes = solver.atomWeights(WEIGHTS)
                    .ridge(0.3)
                    .nonNegative(nonNegative)
                    .prepare(ATOMS)
                    .solve(SIGNALS, 0.8)
                    .codes();
            double[] z = values(codes);
            double[] pull = values(pull(codes).sub(codes.mul(2 * 0.3)));
            assertThat(z).contains(0);
            for (int at = 0; at < z.length; at++) {
                double bound = 0.8 * WEIGHTS[at % 16];
                double excess = z[at] != 0
                        ? Math.abs(pull[at] - bound * Math.signum(z[at]))
                        : (nonNegative ? pull[at] : Math.abs(pull[at])) - bound;
                assertThat(excess).isLessThan(1e-6);
                assertThat(z[at] >= 0 || !nonNegative).isTrue();
            }
        }
    }

    /**
     * The expected codes are scikit-learn's: ElasticNet(alpha=0.25, l1_ratio=0.5, fit_intercept=False), since n = 4.
     */
    @ParameterizedTest
    @MethodSource("solvers")
    void theElasticNetAgreesWithScikitLearn(SparseSolver solver) {
        INDArray atoms = Nd4j.createFromArray(
                new double[][] {{1, 0.9, 0, 0.2}, {0, 0.3, 1, -0.1}, {0.5, 0.4, -1, 0}, {0, 0.1, 0.5, 0.3}});
        INDArray signal = Nd4j.createFromArray(new double[][] {{3, -1, 2, 0.5}});
        assertClose(
                values(solver.ridge(0.5).prepare(atoms).solve(signal, 1).codes()),
                new double[] {1.3406240, 0.7944677, -0.5599871, 0},
                1e-6);
    }

    /**
     * At the minimum, the pull on the codes is λ Σ ξ, where each group's ξ is its direction or, if it is zero, no
     * longer than 1.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void groupCodesMeetTheOptimalityConditions(boolean overlapping) {
        Groups groups = overlapping ? Groups.torus(4, 4, 2, 1) : Groups.blocks(4);
        double lambda = overlapping ? 1.3 : 3;
        Solution solution = SparseSolver.automatic()
                .tolerance(1e-10)
                .groups(groups)
                .prepare(ATOMS)
                .solve(SIGNALS, lambda);
        assertThat(solution.converged()).isTrue();
        assertThat(solution.codes().eq(0).castTo(DataType.DOUBLE).meanNumber().doubleValue())
                .isBetween(0.2, 0.9);
        double[][] pulls = pull(solution.codes()).div(lambda).toDoubleMatrix();
        for (int row = 0; row < pulls.length; row++) {
            double[] z = solution.codes().getRow(row).toDoubleVector();
            List<int[]> idle = new ArrayList<>();
            for (int[] group : groups.members(16)) {
                double length = length(z, group);
                // Overlapping groups can be all but zero, and the direction of such a one means little.
                if (length < 1e-3) {
                    idle.add(group);
                } else {
                    for (int unit : group) {
                        pulls[row][unit] -= z[unit] / length;
                    }
                }
            }
            assertClose(withoutBalls(pulls[row], idle), new double[16], 1e-4);
        }
    }

    @Test
    void aLayerPassesItsPenaltyToTheCoderAndKeepsItInJson() {
        MultiLayerNetwork net = dense(
                12,
                new PsdLayer.Builder().nOut(16).lambda(0.8).atomWeights(WEIGHTS).ridge(0.3));
        MultiLayerConfiguration conf = net.getLayerWiseConfigurations();
        assertThat(MultiLayerConfiguration.fromJson(conf.toJson()).getConf(0).getLayer())
                .isEqualTo(conf.getConf(0).getLayer())
                .isNotEqualTo(
                        dense(12, new PsdLayer.Builder().nOut(16).lambda(0.8).ridge(0.3))
                                .getLayer(0)
                                .conf()
                                .getLayer());
        PsdCoder coder = PsdCoder.of(net, 0);
        INDArray expected = SparseSolver.fista()
                .atomWeights(WEIGHTS)
                .ridge(0.3)
                .prepare(coder.dictionary())
                .solve(SIGNALS, 0.8)
                .codes();
        assertClose(coder.exactCodes(SIGNALS), expected, 1e-4);
        assertClose(coder.exactCodes(SIGNALS, SparseSolver.coordinateDescent()), expected, 1e-4);
    }

    @Test
    void plantedGroupsAreRecoveredGivenSpareBlocks() {
        INDArray planted = unitColumns(DataType.FLOAT, 3, 32, 24);
        INDArray chosen =
                mixtures(Nd4j.eye(8), 6000, 2, 4).neq(0).castTo(DataType.FLOAT).repeat(1, 3);
        MultiLayerNetwork net = dense(
                32,
                new PsdLayer.Builder()
                        .nOut(36)
                        .groups(Groups.blocks(3))
                        .density(0.25)
                        .encoder(Encoder.SHRINKAGE));
        PretrainResult result = pretrain(net, gaussian(5, 6000, 24).mul(chosen).mmul(planted.transpose()), 20);
        assertThat(result.layers().get(0).density()).isBetween(0.22, 0.28);
        INDArray learnt = PsdCoder.of(net, 0).dictionary();
        for (int truth = 0; truth < 8; truth++) {
            INDArray wanted = planted.get(NDArrayIndex.all(), NDArrayIndex.interval(3 * truth, 3 * truth + 3))
                    .dup();
            // A block spans the planted group if it rebuilds that group's atoms.
            double leastError = IntStream.range(0, 12)
                    .mapToDouble(block -> {
                        INDArray atoms = learnt.get(NDArrayIndex.all(), NDArrayIndex.interval(3 * block, 3 * block + 3))
                                .dup();
                        INDArray codes = SparseSolver.matchingPursuit(3)
                                .prepare(atoms)
                                .solve(wanted.transpose(), 0)
                                .codes();
                        return atoms.mmul(codes.transpose()).squaredDistance(wanted) / 3;
                    })
                    .min()
                    .orElseThrow();
            assertThat(leastError).isLessThan(0.05);
        }
    }

    @Test
    void groupLengthsAreTheOutputs() {
        Groups map = Groups.torus(4, 6, 3, 2);
        MultiLayerNetwork net = roughened(network(
                defaults().dataType(DataType.DOUBLE),
                InputType.convolutional(4, 4, 1),
                new ConvPsdLayer.Builder(3)
                        .nOut(6)
                        .groups(map)
                        .groupLengths(true)
                        .build(),
                softmax(2)));
        INDArray images = gaussian(DataType.DOUBLE, 1, 2, 1, 4, 4);
        double[] codes = values(PsdCoder.of(net, 0)
                .predictCodes(images)
                .get(NDArrayIndex.point(1), NDArrayIndex.all(), NDArrayIndex.point(0), NDArrayIndex.point(1)));
        // The last neighbourhood wraps round both edges.
        assertThat(net.feedForward(images).get(1).getDouble(1, 5, 0, 1))
                .isCloseTo(length(codes, new int[] {16, 17, 12, 22, 23, 18, 4, 5, 0}), within(1e-12));
    }

    @Test
    void nonNegativeAtomsBecomeThePlantedParts() {
        INDArray parts = Nd4j.eye(8).repeat(0, 4).div(2);
        INDArray data = Transforms.abs(mixtures(parts, 4000, 3, 1));
        MultiLayerNetwork net = dense(
                32,
                new PsdLayer.Builder()
                        .nOut(10)
                        .nonNegative(true)
                        .nonNegativeAtoms(true)
                        .density(0.35));
        pretrain(net, data, 10);
        INDArray atoms = PsdCoder.of(net, 0).dictionary();
        assertThat(atoms.minNumber().doubleValue()).isZero();
        assertClose(atoms.norm2(0), Nd4j.ones(10), 1e-5);
        assertThat(parts.transpose().mmul(atoms).max(1).minNumber().doubleValue())
                .isGreaterThan(0.98);
    }

    static Stream<Arguments> mistakes() {
        Supplier<PsdLayer.Builder> layer = () -> new PsdLayer.Builder().nIn(12).nOut(16);
        return Stream.of(
                mistake(() -> layer.get().groups(Groups.blocks(5)).build(), "16 units do not fill blocks of 5"),
                mistake(
                        () -> layer.get()
                                .groups(Groups.torus(6, 6))
                                .groupLengths(true)
                                .build(),
                        "nOut must be 9"),
                mistake(() -> layer.get().groupLengths(true).build(), "needs `groups(...)`"),
                mistake(
                        () -> layer.get()
                                .groups(Groups.blocks(2))
                                .groupLengths(true)
                                .rectifier(Rectifier.ABS)
                                .build(),
                        "no sign"),
                mistake(
                        () -> layer.get()
                                .groups(Groups.blocks(2))
                                .atomWeights(WEIGHTS)
                                .build(),
                        "whole groups"),
                mistake(() -> layer.get().atomWeights(1, 2).build(), "each of 16 atoms, but got 2"),
                mistake(() -> layer.get().ridge(-1).build(), "at least 0"),
                mistake(
                        () -> layer.get()
                                .encoder(Encoder.TOP_K)
                                .active(2)
                                .ridge(1)
                                .build(),
                        "has no penalty"),
                mistake(() -> layer.get().whiten(true).nonNegativeAtoms(true).build(), "signed samples"),
                mistake(() -> layer.get().whiten(true).gaps(true).build(), "all their values"),
                mistake(() -> Groups.torus(5, 5), "stride must divide"),
                mistake(
                        () -> SparseSolver.featureSign()
                                .groups(Groups.blocks(2))
                                .prepare(ATOMS),
                        "fista()"),
                mistake(() -> SparseSolver.matchingPursuit(2).ridge(1).prepare(ATOMS), "no penalty"));
    }

    private static Arguments mistake(Runnable call, String message) {
        return Arguments.of(call, message);
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void settingsThatMakeNoSenseTogetherAreRefused(Runnable call, String message) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
    }

    /** 2Bᵀ(y − Bz). */
    private static INDArray pull(INDArray codes) {
        return SIGNALS.sub(codes.mmul(ATOMS.transpose())).mmul(ATOMS).mul(2);
    }

    private static double length(double[] values, int[] group) {
        return Math.sqrt(Arrays.stream(group)
                .mapToDouble(unit -> values[unit] * values[unit])
                .sum());
    }

    /** What is left of a vector once each group has taken at most a unit length from it. */
    private static double[] withoutBalls(double[] left, List<int[]> groups) {
        double[][] taken = new double[groups.size()][left.length];
        for (int step = 0; step < 100_000 * groups.size() && Vectors.dot(left, left) > 1e-10; step++) {
            int[] group = groups.get(step % groups.size());
            double[] own = taken[step % groups.size()];
            Arrays.stream(group).forEach(unit -> left[unit] += own[unit]);
            double share = Math.min(1, 1 / length(left, group));
            Arrays.stream(group).forEach(unit -> own[unit] = share * left[unit]);
            Arrays.stream(group).forEach(unit -> left[unit] -= own[unit]);
        }
        return left;
    }
}
