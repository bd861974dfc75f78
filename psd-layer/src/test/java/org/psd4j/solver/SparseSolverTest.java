package org.psd4j.solver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.assertOptimal;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.onThreads;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.testing.Fixtures;

/** One contract for the ℓ₁ solvers, judged by the optimality conditions. */
class SparseSolverTest {
    static Stream<SparseSolver> solvers() {
        return Stream.of(SparseSolver.featureSign(), SparseSolver.coordinateDescent(), SparseSolver.fista());
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void codesAreOptimalWithFewerAndWithMoreAtomsThanInputs(SparseSolver solver) {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            for (int atoms : new int[] {1, 7, 19, 45}) {
                for (double lambda : new double[] {type == DataType.FLOAT ? 0.05 : 0.5, 1.5}) {
                    assertSolves(solver, gaussian(type, atoms, 11, atoms).muli(0.3), gaussian(type, 2, 37, 11), lambda);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void duplicateOppositeDependentAndZeroAtomsDoNoHarm(SparseSolver solver) {
        INDArray atoms = unitColumns(DataType.DOUBLE, 1, 6, 5);
        INDArray sum = atoms.getColumns(0).add(atoms.getColumns(1)).muli(0.7);
        assertSolves(
                solver,
                Nd4j.hstack(atoms, atoms, atoms.neg(), sum, sum.mul(0)),
                gaussian(DataType.DOUBLE, 2, 50, 6),
                0.2);
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void zeroSignalsAndAHugeLambdaGiveEmptyCodes(SparseSolver solver) {
        SparseSolver.Prepared prepared = solver.prepare(unitColumns(DataType.FLOAT, 1, 6, 9));
        assertThat(values(prepared.solve(Nd4j.zeros(3, 6), 0.1).codes())).containsOnly(0);
        assertThat(values(prepared.solve(gaussian(2, 3, 6), 1000).codes())).containsOnly(0);
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void anOrthonormalDictionaryShrinksByHalfLambda(SparseSolver solver) {
        INDArray codes = solver.prepare(Nd4j.eye(3))
                .solve(Nd4j.createFromArray(new float[][] {{3, -0.4f, -2}}), 1)
                .codes();
        assertClose(values(codes), new double[] {2.5, 0, -1.5}, 1e-5);
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void stoppingAtTheCapIsReported(SparseSolver solver) {
        Solution solution = solver.maxIterations(1)
                .prepare(unitColumns(DataType.FLOAT, 1, 10, 20))
                .solve(gaussian(2, 5, 10), 0.1);
        assertThat(solution.unconverged()).isEqualTo(5);
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void theThreadCountChangesNoBit(SparseSolver solver) {
        Supplier<double[]> codes = () -> values(solver.prepare(unitColumns(DataType.FLOAT, 1, 20, 70))
                .solve(gaussian(2, 300, 20), 1)
                .codes());
        assertThat(onThreads(1, codes)).isEqualTo(onThreads(3, codes));
    }

    @Test
    void matchingPursuitRecoversPlantedMixturesExactly() {
        INDArray dictionary = unitColumns(DataType.DOUBLE, 1, 80, 100);
        INDArray signals = mixtures(dictionary, 30, 3, 2);
        INDArray codes = SparseSolver.matchingPursuit(3)
                .prepare(dictionary)
                .solve(signals, 0)
                .codes();
        assertClose(codes.mmul(dictionary.transpose()), signals, 1e-10);
        assertThat(Arrays.stream(values(codes)).filter(value -> value != 0)).hasSize(90);
    }

    @Test
    void badArgumentsAreNamed() {
        SparseSolver.Prepared prepared = SparseSolver.fista().prepare(Nd4j.eye(3));
        assertThatThrownBy(() -> prepared.solve(Nd4j.zeros(2, 4), 1)).hasMessageContainingAll("[3, 3]", "[2, 4]");
        assertThatThrownBy(() -> prepared.solve(Nd4j.zeros(2, 3), -1)).hasMessageContaining("-1.0");
        assertThatThrownBy(() -> prepared.solve(Nd4j.zeros(2, 3).putScalar(1, 0, Float.NaN), 1))
                .hasMessageContaining("row 1");
    }

    private static void assertSolves(SparseSolver solver, INDArray dictionary, INDArray signals, double lambda) {
        Solution solution = solver.prepare(dictionary).solve(signals, lambda);
        assertThat(solution.converged()).isTrue();
        assertOptimal(dictionary, signals, solution.codes(), lambda, 0, solution.codes(), 1e-4);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 40})
    void theAutomaticSolverChoosesByTheDictionarysShape(int atoms) {
        INDArray dictionary = Fixtures.unitColumns(DataType.FLOAT, 3, 20, atoms);
        INDArray signals = Fixtures.gaussian(4, 30, 20);
        SparseSolver expected = atoms > 20 ? SparseSolver.featureSign().tolerance(1e-6) : SparseSolver.fista();
        assertThat(SparseSolver.automatic()
                        .prepare(dictionary)
                        .solve(signals, 1)
                        .codes()
                        .toFloatMatrix())
                .isDeepEqualTo(
                        expected.prepare(dictionary).solve(signals, 1).codes().toFloatMatrix());
    }
}
