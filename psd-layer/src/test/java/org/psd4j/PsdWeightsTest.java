package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;

class PsdWeightsTest {
    private final MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
            .seed(1)
            .list(
                    new ConvPsdLayer.Builder(2).nOut(3).build(),
                    new FrozenLayer(new PsdLayer.Builder().nIn(12).nOut(5).build()),
                    new DenseLayer.Builder().nOut(2).build())
            .setInputType(InputType.convolutional(3, 3, 2))
            .build());

    @Test
    void aUnitIsARowInEveryKindOfLayerAndWritingChangesTheLayer() {
        network.init();
        PsdWeights.of(network.getLayer(0)).orElseThrow().filters().putScalar(2, 6, 7);
        PsdWeights.of(network.getLayer(1)).orElseThrow().atoms().putScalar(4, 9, 8);

        assertThat(network.getParam("0_W").getDouble(2, 1, 1, 0)).isEqualTo(7);
        assertThat(PsdCoder.of(network, 1).dictionary().getDouble(9, 4)).isEqualTo(8);
    }

    @Test
    void whatALayerLacksIsSaid() {
        network.init();
        assertThat(PsdWeights.of(network.getLayer(2))).isEmpty();
        assertThatIllegalStateException()
                .isThrownBy(PsdWeights.of(network.getLayer(0)).orElseThrow()::whitening)
                .withMessageContaining("has no parameter whitening");
    }
}
