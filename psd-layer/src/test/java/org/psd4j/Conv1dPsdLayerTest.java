package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

class Conv1dPsdLayerTest {
    private static final InputType SERIES = InputType.recurrent(2);

    private static Conv1dPsdLayer.Builder conv() {
        return new Conv1dPsdLayer.Builder(3).nOut(4);
    }

    private static Conv1dPsdLayer.Builder summary() {
        return conv().nOut(8)
                .rectifier(Rectifier.SPLIT)
                .dilation(1, 2)
                .removePatchMean(true)
                .poolOverTime(true);
    }

    /** The first of three series ends after 8 of 11 steps. */
    private static INDArray mask(DataType type) {
        INDArray mask = Nd4j.ones(type, 3, 11);
        mask.get(interval(0, 1), interval(8, 11)).assign(0);
        return mask;
    }

    @ParameterizedTest
    @CsvSource({"Truncate,2,1,1,5,NCW", "Same,1,0,2,11,NWC", "Causal,1,0,4,11,NCW", "Causal,2,0,4,6,NWC"})
    void theOutputIsThatOfAPlainLoop(
            ConvolutionMode mode, int stride, int padding, int left, int steps, RNNFormat format) {
        MultiLayerNetwork net = roughened(network(
                InputType.recurrent(2, format),
                conv().convolutionMode(mode)
                        .stride(stride)
                        .padding(padding)
                        .dilation(2)
                        .build()));
        INDArray x = gaussian(1, 3, 2, 11);
        INDArray expected = Nd4j.zeros(DataType.FLOAT, 3, 4, steps);
        for (int at = 0; at < expected.length(); at++) {
            int unit = at / steps % 4;
            double sum = net.getParam("0_b").getDouble(unit);
            for (int input = 0; input < 6; input++) {
                int step = at % steps * stride - left + 2 * (input % 3);
                if (step >= 0 && step < 11) {
                    sum += net.getParam("0_W").getDouble(unit, input / 3, input % 3, 0)
                            * x.getDouble(at / steps / 4, input / 3, step);
                }
            }
            expected.putScalar(at, net.getParam("0_gain").getDouble(unit) * Math.tanh(sum));
        }
        assertClose(
                format == RNNFormat.NCW
                        ? net.output(x)
                        : net.output(x.permute(0, 2, 1)).permute(0, 2, 1),
                expected,
                1e-4);
    }

    @Test
    void theSummaryIsTheShareMeanAndMaximumOfTheMapsAndThenTheChannelsMeans() {
        MultiLayerNetwork pooled = roughened(
                network(SERIES, summary().encoder(Encoder.TOP_K).active(2).build()));
        MultiLayerNetwork plain = network(
                SERIES,
                summary()
                        .encoder(Encoder.TOP_K)
                        .active(2)
                        .dilation(2)
                        .poolOverTime(false)
                        .build());
        plain.setParams(pooled.params());
        INDArray x = gaussian(1, 3, 2, 11);
        INDArray maps = plain.output(x);
        INDArray expected =
                Nd4j.hstack(maps.gt(0).castTo(DataType.FLOAT).mean(2), maps.mean(2), maps.max(2), x.mean(2));
        assertClose(pooled.output(x).get(all(), interval(24, 50)), expected, 1e-5);
        x.get(all(), interval(0, 1)).addi(3);
        assertClose(plain.output(x), maps, 1e-4);
        assertThatThrownBy(() -> pooled.output(gaussian(1, 1, 2, 4))).hasMessageContaining("shorter than the filters");
    }

    static Stream<Arguments> stacks() {
        return Stream.of(
                        List.of(summary().build()),
                        List.of(summary().stride(2).build()),
                        List.of(
                                conv().convolutionMode(ConvolutionMode.Causal)
                                        .stride(2)
                                        .build(),
                                new GlobalPoolingLayer(PoolingType.AVG)),
                        List.of(summary()
                                .encoder(Encoder.TOP_K)
                                .active(2)
                                .convolutionMode(ConvolutionMode.Same)
                                .build()),
                        List.of(conv().normalizePatches(true)
                                .whiten(true)
                                .rectifier(Rectifier.ABS)
                                .dilation(1, 2)
                                .poolOverTime(true)
                                .build()),
                        List.of(
                                conv().dilation(2).pooling(Pooling.max(2)).build(),
                                new GlobalPoolingLayer(PoolingType.AVG)),
                        List.of(
                                conv().convolutionMode(ConvolutionMode.Causal)
                                        .stride(2)
                                        .build(),
                                new LSTM.Builder().nOut(2).build(),
                                new GlobalPoolingLayer(PoolingType.AVG)))
                .map(Arguments::of);
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void aMaskedSeriesGivesWhatItGivesAloneAndBackpropagates(List<Layer> stack) {
        List<Layer> layers = new ArrayList<>(stack);
        layers.add(0, conv().nOut(2).convolutionMode(ConvolutionMode.Same).build());
        layers.add(softmax(2));
        MultiLayerNetwork net = roughened(network(
                defaults().dataType(DataType.DOUBLE).updater(new NoOp()), SERIES, layers.toArray(Layer[]::new)));
        INDArray x = gaussian(DataType.DOUBLE, 1, 3, 2, 11);
        INDArray alone = net.output(x.get(interval(0, 1), all(), interval(0, 8)));
        assertClose(net.output(x, false, mask(DataType.DOUBLE), null).get(interval(0, 1)), alone, 1e-9);
        INDArray frontMask = Nd4j.ones(DataType.DOUBLE, 3, 11);
        frontMask.get(interval(0, 1), interval(0, 3)).assign(0);
        INDArray padded = x.dup();
        padded.get(interval(0, 1), all(), interval(0, 3)).assign(Double.NaN);
        padded.get(interval(0, 1), all(), interval(3, 11)).assign(x.get(interval(0, 1), all(), interval(0, 8)));
        // DL4J's own LSTM gives other results after padding in front.
        if (stack.stream().noneMatch(LSTM.class::isInstance)) {
            assertClose(net.output(padded, false, frontMask, null).get(interval(0, 1)), alone, 1e-9);
        }
        frontMask.get(interval(1, 2), interval(8, 11)).assign(0);
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
        try {
            assertThat(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                            .net(net)
                            .input(x)
                            .inputMask(frontMask)
                            .labels(oneHot(DataType.DOUBLE, 3, 2))
                            .subset(true)
                            .maxPerParam(5)
                            .maxRelError(1e-4)))
                    .isTrue();
        } finally {
            Nd4j.setDefaultDataTypes(DataType.FLOAT, DataType.FLOAT);
        }
    }

    @Test
    void pretrainingNeverSeesMaskedStepsInAnyLayer() {
        List<INDArray> learnt = new ArrayList<>();
        for (int padding : new int[] {0, 50}) {
            MultiLayerNetwork net = network(
                    SERIES,
                    conv().build(),
                    conv().build(),
                    new RnnOutputLayer.Builder().nOut(2).build());
            INDArray x = gaussian(1, 3, 2, 11);
            x.get(interval(0, 1), all(), interval(8, 11)).assign(padding);
            DataSet batch = new DataSet(x, x, mask(DataType.FLOAT), null);
            PsdPretrainer.builder().epochs(3).build().pretrain(net, new ExistingDataSetIterator(List.of(batch)));
            assertThat(net.getParam("1_scale").getDouble(0)).isPositive();
            assertThat(net.output(x).shape()).containsExactly(3, 2, 7);
            learnt.add(net.params());
        }
        assertClose(learnt.get(1), learnt.get(0), 0);
    }
}
