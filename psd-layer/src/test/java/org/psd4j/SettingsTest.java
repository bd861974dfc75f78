package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.network;

import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.testing.Fixtures;

/** Settings that cannot work fail early, and show the value. */
class SettingsTest {
    static Stream<Arguments> mistakes() {
        return Stream.of(
                mistake(() -> dense().lambda(-1).build(), "-1.0"),
                mistake(() -> dense().lambda(Double.NaN).build(), "NaN"),
                mistake(() -> dense().density(1.5).build(), "1.5"),
                mistake(() -> dense().density(0.2).lambda(1).build(), "both"),
                mistake(() -> dense().alpha(-2).build(), "-2.0"),
                mistake(() -> dense().alpha(Double.POSITIVE_INFINITY).build(), "Give `lambda"),
                mistake(() -> dense().nOut(0).build(), "nOut, but got 0"),
                mistake(() -> dense().nOut(5).rectifier(Rectifier.SPLIT).build(), "even, but got 5"),
                mistake(() -> dense().activation(Activation.RELU).build(), "encoder(...)"),
                mistake(() -> dense().tolerance(-1).build(), "-1.0"),
                mistake(() -> dense().maxIterations(0).build(), "got 0"),
                mistake(() -> new ConvPsdLayer.Builder(0, 3).nOut(2).build(), "0x3"),
                mistake(() -> conv().stride(1, 2, 3).build(), "[1, 2, 3]"),
                mistake(
                        () -> conv().padding(1)
                                .convolutionMode(ConvolutionMode.Same)
                                .build(),
                        "1x1"),
                mistake(() -> conv().convolutionMode(ConvolutionMode.Causal).build(), "Use Truncate"),
                mistake(() -> conv().stride(2).trainOnCrops(9).build(), "stride 1"),
                mistake(() -> conv().contrastNormalization(4).build(), "got 4"),
                mistake(() -> Pooling.average(3).stride(0), "stride 0x0"),
                mistake(
                        () -> network(InputType.convolutional(2, 9, 1), conv().build()),
                        "3x3 kernel, which does not fit an input of 2x9"),
                mistake(
                        () -> network(
                                InputType.convolutional(5, 5, 1),
                                conv().pooling(Pooling.max(4)).build()),
                        "code maps of 3x3"),
                mistake(() -> network(InputType.feedForward(9), conv().build()), "needs images"),
                mistake(
                        () -> Fixtures.dense(81, dense().name("stage2")).output(Nd4j.zeros(128, 64)),
                        "PsdLayer \"stage2\" expects [batch, 81] but got [128, 64]"),
                mistake(() -> PsdPretrainer.builder().epochs(0).build(), "got 0"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aMistakeIsRefusedWithItsValue(Runnable mistake, String shown) {
        assertThatThrownBy(mistake::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(shown);
    }

    @Test
    void layersDifferWhenTheirOwnSettingsDo() {
        assertThat(dense().lambda(1).build())
                .isEqualTo(dense().lambda(1).build())
                .isNotEqualTo(dense().lambda(2).build());
        assertThat(conv().pooling(Pooling.max(2)).build())
                .isNotEqualTo(conv().pooling(Pooling.average(2)).build());
        assertThat(PyramidPoolingLayer.max(1, 2))
                .isEqualTo(PyramidPoolingLayer.max(1, 2))
                .isNotEqualTo(PyramidPoolingLayer.max(1));
    }

    private static Arguments mistake(Runnable mistake, String shown) {
        return Arguments.of(mistake, shown);
    }

    private static PsdLayer.Builder dense() {
        return new PsdLayer.Builder().nOut(4);
    }

    private static ConvPsdLayer.Builder conv() {
        return new ConvPsdLayer.Builder(3, 3).nOut(4);
    }
}
