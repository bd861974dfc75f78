package org.psd4j.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.split;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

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
            whitening.add(Nd4j.createFromArray(new double[][] {row}));
        }
        double across = 1 / Math.sqrt(0.1 * energy / width);
        double along = 1 / Math.sqrt(energy + 0.1 * energy / width);
        double[][] matrix = whitening.roots(0.1).inverse().toDoubleMatrix();
        for (int i = 0; i < width; i++) {
            assertThat(whitening.mean()[i]).isCloseTo(1000, within(1e-9));
            for (int j = 0; j < width; j++) {
                double expected = (i == j ? across : 0) + (along - across) * direction[i] * direction[j] / energy;
                assertThat(matrix[i][j]).isCloseTo(expected, within(1e-6));
            }
        }
    }

    @Test
    void unequalBlocksGiveTheRootsOfTheWholeCovariance() {
        INDArray rows = gaussian(DataType.DOUBLE, 1, 50, 4)
                .mmul(gaussian(DataType.DOUBLE, 2, 4, 4))
                .addi(7);
        Whitening whitening = new Whitening(4);
        split(rows, 17).forEach(block -> whitening.add(block.getFeatures()));

        INDArray centred = rows.subRowVector(rows.mean(0));
        INDArray identity = Nd4j.eye(4).castTo(DataType.DOUBLE);
        double floor = 0.1 * centred.mul(centred).meanNumber().doubleValue();
        Whitening.Roots roots = whitening.roots(0.1);
        assertClose(
                roots.root().mmul(roots.root()),
                centred.transpose().mmul(centred).div(50).add(identity.mul(floor)),
                1e-8);
        assertClose(roots.root().mmul(roots.inverse()), identity, 1e-8);
    }
}
