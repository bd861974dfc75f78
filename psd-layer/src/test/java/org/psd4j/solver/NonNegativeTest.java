package org.psd4j.solver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Vectors;

class NonNegativeTest {
    /** From scikit-learn 1.9: sparse_encode(signals, dictionary.T, algorithm="lasso_cd", alpha=0.15, positive=True). */
    private static final double[] SCIKIT_LEARN = {
        2.588007, 0.000000, 0.000000, 0.000000, 0.000000, 0.000000, 0.000000, 0.629996, 0.000000, 0.000000, 0.000000,
        0.000000, 0.240349, 0.000000, 0.000000, 0.000000, 0.000000, 2.809761
    };

    static Stream<SparseSolver> solvers() {
        return Stream.of(SparseSolver.fista(), SparseSolver.featureSign(), SparseSolver.coordinateDescent())
                .map(solver -> solver.nonNegative(true));
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void codesAreThoseOfScikitLearn(SparseSolver solver) {
        INDArray dictionary = Nd4j.createFromArray(Vectors.generate(
                        24, at -> Math.sin(1 + at / 6 * (at / 6) + 3 * (at % 6) * (at / 6 + 1))))
                .reshape(4, 6);
        INDArray signals = Nd4j.createFromArray(Vectors.generate(
                        12, at -> 2 * Math.cos(2 * (at / 4) + at % 4 * (at / 4 + 1))))
                .reshape(3, 4);

        INDArray codes = solver.tolerance(1e-10)
                .prepare(dictionary.div(dictionary.norm2(true, 0)))
                .solve(signals, 0.3)
                .codes();

        assertClose(values(codes), SCIKIT_LEARN, 1e-4);
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void codesMeetTheOptimalityConditions(SparseSolver solver) {
        INDArray dictionary = unitColumns(DataType.DOUBLE, 1, 12, 30);
        INDArray signals = gaussian(DataType.DOUBLE, 2, 50, 12);

        INDArray codes =
                solver.tolerance(1e-9).prepare(dictionary).solve(signals, 0.2).codes();

        INDArray slope = codes.mmul(dictionary.transpose())
                .sub(signals)
                .mmul(dictionary)
                .mul(2)
                .add(0.2);
        assertThat(codes.minNumber().doubleValue()).isZero();
        assertThat(slope.minNumber().doubleValue()).isGreaterThan(-1e-6);
        assertThat(slope.mul(codes).amaxNumber().doubleValue()).isLessThan(1e-6);
    }

    @Test
    void matchingPursuitFindsPositiveMixturesAndNeverGoesBelowZero() {
        INDArray dictionary = unitColumns(DataType.DOUBLE, 1, 40, 20);
        INDArray planted = Nd4j.zeros(DataType.DOUBLE, 1, 20).putScalar(3, 2).putScalar(11, 1);
        SparseSolver.Prepared solver =
                SparseSolver.matchingPursuit(12).nonNegative(true).prepare(dictionary);

        assertClose(solver.solve(planted.mmul(dictionary.transpose()), 0).codes(), planted, 1e-9);
        assertThat(solver.solve(gaussian(DataType.DOUBLE, 2, 50, 40), 0)
                        .codes()
                        .minNumber()
                        .doubleValue())
                .isZero();
    }
}
