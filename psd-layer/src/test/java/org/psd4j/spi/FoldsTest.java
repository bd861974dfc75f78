package org.psd4j.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class FoldsTest {

    @Test
    void distinctSamplesAreDealtOutInTurnWithinEachStratum() {
        assertThat(Folds.assign(new long[] {9, 8, 7, 6, 5, 4, 3}, new int[] {0, 1, 0, 0, 1, 0, 1}, 3))
                .containsExactly(0, 0, 1, 2, 1, 0, 2);
    }

    @Test
    void aGroupStaysTogetherAndTheOtherFoldsCatchUp() {
        assertThat(Folds.assign(new long[] {7, 1, 7, 2, 7, 3}, new int[6], 2)).containsExactly(0, 1, 0, 1, 0, 1);
        assertThat(Folds.assign(new long[] {7, 7, 7, 1, 2, 3}, new int[6], 2)).containsExactly(0, 0, 0, 1, 1, 1);
    }

    @Test
    void everyRowOfSmallWholeNumbersHasItsOwnGroupInAnyOrderTypeOrBlock() {
        float[][] rows = new float[59_049][10];
        for (int row = 0; row < rows.length; row++) {
            for (int column = 0, digits = row; column < 10; column++, digits /= 3) {
                rows[row][column] = digits % 3 - 1;
            }
        }
        INDArray batch = Nd4j.createFromArray(rows);
        long[] groups = Folds.groupEqualSamples(batch);
        assertThat(Arrays.stream(groups).distinct().count()).isEqualTo(rows.length);
        assertThat(Folds.groupEqualSamples(batch.castTo(DataType.DOUBLE).dup('f')))
                .isEqualTo(groups);
        assertThat(Folds.groupEqualSamples(batch.getRows(50_000).reshape(1, 1, 2, 5)))
                .containsExactly(groups[50_000]);
    }

    @Test
    void negativeZeroEqualsZero() {
        long[] groups = Folds.groupEqualSamples(Nd4j.createFromArray(new float[][] {{0f, 1}, {-0f, 1}}));
        assertThat(groups[0]).isEqualTo(groups[1]);
    }
}
