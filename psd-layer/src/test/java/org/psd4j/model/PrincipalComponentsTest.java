package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class PrincipalComponentsTest {
    @ParameterizedTest
    @ValueSource(doubles = {1, 1e25, 1e-25})
    void findsPlantedAxesAtAnyScale(double scale) {
        // Four points at ±3 along one axis and ±1 along another, in 60 columns, have variances of 4.5 and 0.5.
        INDArray rows = Nd4j.ones(4, 60);
        rows.putScalar(0, 7, 4)
                .putScalar(1, 7, -2)
                .putScalar(2, 40, 2)
                .putScalar(3, 40, 0)
                .muli(scale);
        PrincipalComponents pca = PrincipalComponents.of(rows, 2);
        assertThat(pca.variances()[0] / scale / scale).isCloseTo(4.5, within(1e-4));
        assertThat(pca.variances()[1] / scale / scale).isCloseTo(0.5, within(1e-4));
        assertThat(Math.abs(pca.encode(rows).getDouble(0, 0)) / scale).isCloseTo(3, within(1e-4));
        assertThat(pca.decode(pca.encode(rows)).sub(rows).amaxNumber().doubleValue() / scale)
                .isLessThan(1e-4);
    }

    @Test
    void refusesNaN() {
        assertThatThrownBy(() -> PrincipalComponents.of(Nd4j.ones(3, 3).putScalar(4, Double.NaN), 1))
                .hasMessageContaining("NaN");
    }
}
