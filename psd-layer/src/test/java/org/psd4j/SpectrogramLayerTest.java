package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.values;

import java.util.Arrays;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Rectifier;

class SpectrogramLayerTest {

    private static final SpectrogramLayer LAYER = new SpectrogramLayer(64, 16, 0, 0.125, 0.25, 0.375, 0.5);

    @Test
    void whiteNoiseHasItsVarianceInEveryBandAndAToneLiesInItsOwn() {
        INDArray tone =
                Transforms.sin(Nd4j.arange(20_000).castTo(DataType.FLOAT).mul(2 * Math.PI * 0.375));
        INDArray series =
                Nd4j.vstack(gaussian(1, 1, 20_000).mul(3), tone.reshape(1, -1)).reshape(1, 2, -1);
        INDArray logs = network(InputType.recurrent(2), LAYER.clone(), summary())
                .feedForward(series)
                .get(1);
        assertThat(logs.shape()).containsExactly(1, 6, (20_000 - 64) / 16 + 1);
        double[] powers = values(Transforms.exp(logs).mean(2));
        assertThat(Arrays.copyOf(powers, 3)).containsExactly(new double[] {9, 9, 9}, within(0.5));
        assertThat(powers[3]).isLessThan(1e-3);
        assertThat(powers[5]).isGreaterThan(1.5);
    }

    @Test
    void aPaddedSeriesGivesWhatItGivesAloneAlsoAfterJson() {
        MultiLayerNetwork net = network(InputType.recurrent(1), LAYER.clone(), summary());
        INDArray series = gaussian(1, 1, 1, 300);
        INDArray mask = Nd4j.arange(300).lt(200).castTo(DataType.FLOAT).reshape(1, -1);
        INDArray alone = net.output(series.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.interval(0, 200)));
        MultiLayerNetwork copy = new MultiLayerNetwork(MultiLayerConfiguration.fromJson(
                net.getLayerWiseConfigurations().toJson()));
        copy.init(net.params(), true);
        assertClose(copy.output(series, false, mask, null), alone, 1e-6);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> net.output(gaussian(1, 1, 1, 63)))
                .withMessageContaining("at least 64 steps");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new SpectrogramLayer(64, 16, 0, 0.3, 0.2))
                .withMessageContaining("rising");
    }

    private static Conv1dPsdLayer summary() {
        return new Conv1dPsdLayer.Builder(3)
                .nOut(4)
                .rectifier(Rectifier.ABS)
                .poolOverTime(true)
                .build();
    }
}
