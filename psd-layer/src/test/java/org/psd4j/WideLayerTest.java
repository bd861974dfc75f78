package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.psd4j.testing.Fixtures.assertOptimal;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.values;

import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.options.Encoder;

class WideLayerTest {
    /** At the largest λ every code fits the first working set; at the smallest, every code outgrows the last. */
    @ParameterizedTest
    @CsvSource({"1.2, 1", "0.5, 1", "0.05, 1", "0.5, 0"})
    void codesFromAWorkingSetMeetTheOptimalityConditionsWhateverTheirBatch(double lambda, double alpha) {
        MultiLayerNetwork network =
                dense(64, new PsdLayer.Builder().nOut(1200).lambda(lambda).alpha(alpha));
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray y = mixtures(coder.dictionary(), 6, 5, 1)
                .muliColumnVector(Nd4j.createFromArray(0.5f, 1f, 1.5f, 2f, 2.5f, 3f));

        INDArray codes = coder.optimalCodes(y);

        assertOptimal(coder.dictionary(), y, codes, lambda, alpha, coder.predictCodes(y), 2e-3);
        assertThat(values(coder.optimalCodes(y.getRows(2)))).isEqualTo(values(codes.getRows(2)));
    }

    @Test
    void aForwardPassSeesAnyChangeOfTheParameters() {
        MultiLayerNetwork network = dense(
                12, new PsdLayer.Builder().nOut(20).encoder(Encoder.THRESHOLD).rounds(2));
        INDArray y = gaussian(1, 30, 12).mul(3);
        for (String key : List.of("0_W", "0_b", "0_gain", "0_dictionary", "0_threshold", "0_roundGain")) {
            INDArray before = network.output(y);
            INDArray values = network.getParam(key);
            values.putScalar(values.length() - 1, 0.9);

            assertThat(network.output(y))
                    .as(key)
                    .isEqualTo(network.clone().output(y))
                    .isNotEqualTo(before);
        }
    }
}
