package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.values;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

class PreprocessingTest {
    private static List<String> warnings(Normalization normalization, INDArray rows) {
        List<String> warnings = new ArrayList<>();
        Preprocessing.fit(normalization, batches(rows, 7), (row, column) -> row + "/" + column, warnings::add);
        return warnings;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 100, 199})
    void anAlmostConstantColumnIsScaledByItsWidenedRangeAndOthersByTheirDeviation(int rareRow) {
        float[][] rows = new float[200][];
        for (int row = 0; row < rows.length; row++) {
            int sign = row % 2 * 2 - 1;
            rows[row] = new float[] {row == rareRow ? 9 : 5, sign * 1e-6f, sign * 1e6f, row % 5 == 0 ? 1 : 0};
        }
        Preprocessing fitted = Preprocessing.fit(Normalization.COLUMN, batches(Nd4j.createFromArray(rows), 64));
        assertClose(
                values(fitted.apply(Nd4j.createFromArray(new float[][] {{13, 2e-6f, 3e6f, 1}}))),
                new double[] {(13 - 5.02) / (4 * 32), 2, 3, 0.8 / 0.4},
                1e-5);
    }

    @Test
    void aRareFlagThatIsSeenOftenEnoughIsScaledByItsRange() {
        INDArray flags = Nd4j.zeros(DataType.FLOAT, 2000, 1);
        for (int row = 0; row < 2000; row += 50) {
            flags.putScalar(row, 0, 1e-3);
        }
        INDArray scaled =
                Preprocessing.fit(Normalization.COLUMN, batches(flags, 64)).apply(flags);
        assertClose(values(scaled.getRows(0, 1)), new double[] {0.98, -0.02}, 1e-6);
    }

    @Test
    void aLargeOffsetNeedsDoublesAndComesBack() {
        INDArray rows = Nd4j.createFromArray(new double[][] {{2.4e9 + 1, 0.3}, {2.4e9 + 81, 0.1 + 0.2}});
        Preprocessing fitted = Preprocessing.fit(Normalization.COLUMN, batches(rows, 1));
        assertThat(fitted.inputType()).isEqualTo(DataType.DOUBLE);
        assertClose(values(fitted.apply(rows)), new double[] {-1, 0, 1, 0}, 1e-9);
        assertThat(fitted.invert(fitted.apply(rows).castTo(DataType.FLOAT), rows)
                        .getDouble(1, 0))
                .isEqualTo(2.4e9 + 81);
        assertThat(Preprocessing.fit(Normalization.COLUMN, batches(rows.sub(2.4e9), 1))
                        .inputType())
                .isEqualTo(DataType.FLOAT);
    }

    @ParameterizedTest
    @CsvSource({"COLUMN,0", "COLUMN,500", "CENTER,0", "CENTER,999", "GLOBAL,500"})
    void aDominantValueIsNamedAndRefusedIfItLeavesNothing(Normalization normalization, int row) {
        INDArray rows = gaussian(1, 1000, 6);
        assertThat(warnings(normalization, rows)).isEmpty();
        rows.putScalar(row, 4, -9999);
        assertThat(warnings(normalization, rows)).singleElement().asString().startsWith(row + "/4: the value -9999.0");
        rows.putScalar(row, 4, 1e30);
        assertThatThrownBy(() -> Preprocessing.fit(normalization, batches(rows, 1)))
                .hasMessageStartingWith("Row %d, column 5: the value 1.0E30 dominates", row + 1);
    }

    @Test
    void repeatedMarkersDoNotHideEachOther() {
        INDArray rows = gaussian(1, 1000, 3);
        for (int row = 40; row < 1000; row += 50) {
            rows.putScalar(row, 1, -9999);
        }
        assertThat(warnings(Normalization.COLUMN, rows))
                .singleElement()
                .asString()
                .contains("40/1", "19 more");
    }

    @Test
    void aHeavyTailOrARareFlagIsNoDominantValue() {
        INDArray rows = Transforms.exp(gaussian(2, 2000, 5).mul(2));
        rows.getColumn(0).assign(0).putScalar(7, 1e6);
        assertThat(warnings(Normalization.COLUMN, rows)).isEmpty();
    }
}
