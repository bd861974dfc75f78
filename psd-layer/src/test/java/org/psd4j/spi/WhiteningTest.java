package org.psd4j.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;

class WhiteningTest {
    @Test
    void fewerRowsThanColumnsGiveTheClosedForm() {
        // The rows 1000 ± v have the covariance vvᵀ, whose one eigenvalue is |v|².
        int width = 200;
        double[] direction = new Random(1).doubles(width).toArray();
        Whitening whitening = new Whitening(width);
        double energy = 0;
        for (int sign : new int[] {-1, 1}) {
            double[] row = new double[width];
            for (int i = 0; i < width; i++) {
                row[i] = 1000 + sign * direction[i];
                energy += direction[i] * direction[i] / 2;
            }
            whitening.add(row);
        }
        double across = 1 / Math.sqrt(0.1 * energy / width);
        double along = 1 / Math.sqrt(energy + 0.1 * energy / width);
        double[][] matrix = whitening.matrix(0.1);
        for (int i = 0; i < width; i++) {
            assertThat(whitening.mean()[i]).isCloseTo(1000, within(1e-9));
            for (int j = 0; j < width; j++) {
                double expected = (i == j ? across : 0) + (along - across) * direction[i] * direction[j] / energy;
                assertThat(matrix[i][j]).isCloseTo(expected, within(1e-6));
            }
        }
    }
}
