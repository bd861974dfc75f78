package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.onPath;
import static org.psd4j.testing.Fixtures.onThreads;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.values;

import java.util.List;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** What the layers compute, against formulas and DL4J's stock layers. */
class ForwardPassTest {

    @ParameterizedTest
    @CsvSource({"FLOAT,TANH", "FLOAT,SHRINKAGE", "DOUBLE,TANH"})
    void theDenseLayerComputesEquationThree(DataType type, Encoder encoder) {
        INDArray y = gaussian(type, 1, 9, 5);
        for (Rectifier rectifier : Rectifier.values()) {
            MultiLayerNetwork network = roughened(network(
                    defaults().dataType(type),
                    InputType.feedForward(5),
                    new PsdLayer.Builder()
                            .nOut(6)
                            .encoder(encoder)
                            .rectifier(rectifier)
                            .build()));
            INDArray s = y.mmul(network.getParam("0_W")).addRowVector(network.getParam("0_b"));
            INDArray f = (encoder == Encoder.TANH ? Transforms.tanh(s) : s.sub(Transforms.tanh(s)))
                    .mulRowVector(network.getParam("0_gain"));
            INDArray expected =
                    switch (rectifier) {
                        case NONE -> f;
                        case ABS -> Transforms.abs(f);
                        case SPLIT -> Nd4j.hstack(Transforms.relu(f), Transforms.relu(f.neg()));
                    };
            assertClose(network.output(y), expected, type == DataType.DOUBLE ? 1e-12 : 1e-5);
        }
    }

    @ParameterizedTest
    @CsvSource({"NCHW,Truncate,1,AVG", "NHWC,Truncate,2,MAX", "NCHW,Same,0,MAX", "NHWC,Same,0,AVG"})
    void aFusedLayerEqualsStockLayers(CNN2DFormat format, ConvolutionMode mode, int padding, PoolingType pooling) {
        InputType input = InputType.convolutional(17, 14, 3, format);
        MultiLayerNetwork fused = roughened(network(
                input,
                new ConvPsdLayer.Builder(4, 3)
                        .nOut(5)
                        .stride(2, 1)
                        .padding(padding)
                        .convolutionMode(mode)
                        .pooling((pooling == PoolingType.MAX ? Pooling.max(3, 4) : Pooling.average(3, 4)).stride(2, 3))
                        .build()));
        fused.getParam("0_gain").assign(1);
        MultiLayerNetwork stock = network(
                input,
                new ConvolutionLayer.Builder(4, 3)
                        .nOut(5)
                        .stride(2, 1)
                        .padding(padding, padding)
                        .convolutionMode(mode)
                        .activation(Activation.TANH)
                        .build(),
                new SubsamplingLayer.Builder(pooling)
                        .kernelSize(3, 4)
                        .stride(2, 3)
                        .build());
        stock.setParam("0_W", fused.getParam("0_W"));
        stock.setParam(
                "0_b", fused.getParam("0_b").reshape(stock.getParam("0_b").shape()));
        INDArray images = format == CNN2DFormat.NCHW ? gaussian(1, 2, 3, 17, 14) : gaussian(1, 2, 17, 14, 3);
        assertClose(fused.output(images), stock.output(images), 1e-5);
    }

    @Test
    void fusedContrastNormalizationEqualsSeparateLayers() {
        InputType input = InputType.convolutional(12, 11, 2);
        Supplier<ConvPsdLayer.Builder> conv =
                () -> new ConvPsdLayer.Builder(3, 3).nOut(4).rectifier(Rectifier.ABS);
        MultiLayerNetwork fused = roughened(network(
                input,
                conv.get().contrastNormalization(5).pooling(Pooling.average(2)).build()));
        MultiLayerNetwork apart = roughened(network(
                input,
                conv.get().build(),
                new ContrastNormalizationLayer(5),
                new SubsamplingLayer.Builder(PoolingType.AVG)
                        .kernelSize(2, 2)
                        .stride(2, 2)
                        .build()));
        assertClose(fused.output(gaussian(1, 3, 2, 12, 11)), apart.output(gaussian(1, 3, 2, 12, 11)), 1e-5);
    }

    @Test
    void contrastNormalizationMatchesItsDefinitionAndLeavesFlatImagesAtZero() {
        MultiLayerNetwork network = network(InputType.convolutional(5, 6, 2), new ContrastNormalizationLayer(3));
        INDArray image = gaussian(1, 1, 2, 5, 6);
        INDArray centred = image.sub(localMean(image));
        INDArray deviation = Transforms.sqrt(localMean(centred.mul(centred)));
        assertClose(
                network.output(image),
                centred.div(Transforms.max(deviation, deviation.meanNumber().doubleValue())),
                1e-5);
        assertThat(values(network.output(Nd4j.valueArrayOf(new long[] {1, 2, 5, 6}, 77.7f))))
                .containsOnly(0);
    }

    @Test
    void aPyramidTakesImagesOfAnySize() {
        MultiLayerNetwork network = network(InputType.convolutional(8, 8, 1), PyramidPoolingLayer.max(1, 2));
        assertThat(values(network.output(Nd4j.arange(12).castTo(DataType.FLOAT).reshape(1, 1, 3, 4))))
                .containsExactly(11, 5, 7, 9, 11);
        assertThat(values(network.output(Nd4j.ones(1, 1, 1, 1)))).containsExactly(1, 1, 1, 1, 1);
    }

    @Test
    void powerAndLengthNormalizationKeepSignsAndZeros() {
        MultiLayerNetwork network =
                network(InputType.feedForward(2), new PowerNormalizationLayer(), new LengthNormalizationLayer());
        assertClose(
                values(network.output(Nd4j.createFromArray(new float[][] {{9, -16}, {0, 0}}))),
                new double[] {0.6, -0.8, 0, 0},
                1e-6);
    }

    @Test
    void removingPatchMeansMakesBrightnessIrrelevant() {
        MultiLayerNetwork network = roughened(network(
                InputType.convolutional(6, 6, 2),
                new ConvPsdLayer.Builder(3, 3).nOut(4).removePatchMean(true).build()));
        INDArray images = gaussian(1, 2, 2, 6, 6);
        assertClose(network.output(images.add(5)), network.output(images), 1e-5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"vector", "nd4j"})
    void viewsAndEitherOrderGiveTheSameAnswerAndAreLeftAlone(String path) {
        MultiLayerNetwork network = roughened(dense(5, new PsdLayer.Builder().nOut(7)));
        INDArray whole = gaussian(1, 9, 8);
        INDArray columns = whole.get(NDArrayIndex.interval(2, 6), NDArrayIndex.interval(1, 6));
        INDArray rows = Nd4j.vstack(Nd4j.ones(3, 5), columns).get(NDArrayIndex.interval(3, 7), NDArrayIndex.all());
        INDArray expected = network.output(columns.dup('c'));
        for (INDArray input : List.of(columns, rows, columns.dup('f'), columns.castTo(DataType.DOUBLE))) {
            assertClose(onPath(path, () -> network.output(input)), expected, 1e-6);
        }
        assertThat(values(whole)).isEqualTo(values(gaussian(1, 9, 8)));
    }

    @Test
    void bothPathsFineTuneADeepStackAlike() {
        Supplier<INDArray> step = () -> {
            Layer[] layers = {
                new ContrastNormalizationLayer(3),
                new ConvPsdLayer.Builder(3, 3)
                        .nOut(6)
                        .rectifier(Rectifier.SPLIT)
                        .contrastNormalization(3)
                        .pooling(Pooling.max(2))
                        .build(),
                new ConvPsdLayer.Builder(2, 2)
                        .nOut(5)
                        .encoder(Encoder.SHRINKAGE)
                        .removePatchMean(true)
                        .rectifier(Rectifier.ABS)
                        .build(),
                PyramidPoolingLayer.max(1, 2).withUnitLevels(),
                new PowerNormalizationLayer(),
                new LengthNormalizationLayer(),
                softmax(3)
            };
            MultiLayerNetwork network =
                    roughened(network(defaults().updater(new Sgd(1)), InputType.convolutional(13, 12, 2), layers));
            network.fit(gaussian(1, 210, 2, 13, 12), oneHot(DataType.FLOAT, 210, 3));
            return network.params();
        };
        assertClose(onPath("vector", step), onPath("nd4j", step), 1e-4);
        assertThat(values(onThreads(1, step))).isEqualTo(values(onThreads(2, step)));
    }

    /** The Gaussian-weighted mean over channels and a 3×3 window, by a plain loop. */
    private static INDArray localMean(INDArray image) {
        INDArray result = image.ulike();
        for (int cell = 0; cell < 30; cell++) {
            double sum = 0;
            double weights = 0;
            for (int other = 0; other < 60; other++) {
                int down = other % 30 / 6 - cell / 6;
                int across = other % 6 - cell % 6;
                double weight = Math.max(Math.abs(down), Math.abs(across)) > 1
                        ? 0
                        : Math.exp(-2.0 * (down * down + across * across));
                sum += weight * image.getDouble(0, other / 30, other % 30 / 6, other % 6);
                weights += weight;
            }
            result.putScalar(0, 0, cell / 6, cell % 6, sum / weights)
                    .putScalar(0, 1, cell / 6, cell % 6, sum / weights);
        }
        return result;
    }
}
