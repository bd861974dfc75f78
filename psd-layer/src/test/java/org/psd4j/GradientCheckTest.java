package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.oneHot;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/** DL4J's own finite-difference checks. */
class GradientCheckTest {
    private static final InputType IMAGES = InputType.convolutional(6, 7, 2);

    @BeforeAll
    static void useDoubles() {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
    }

    @AfterAll
    static void useFloats() {
        Nd4j.setDefaultDataTypes(DataType.FLOAT, DataType.FLOAT);
    }

    @ParameterizedTest
    @CsvSource({"TANH,NONE", "TANH,SPLIT", "SHRINKAGE,ABS"})
    void denseLayersBackpropagate(Encoder encoder, Rectifier rectifier) {
        assertBackpropagates(
                InputType.feedForward(3),
                new PsdLayer.Builder()
                        .nOut(4)
                        .encoder(encoder)
                        .rectifier(rectifier)
                        .l2(0.1)
                        .build());
    }

    static Stream<Arguments> sparseEncoders() {
        List<Arguments> cases = new ArrayList<>();
        for (Encoder encoder : List.of(Encoder.THRESHOLD, Encoder.TOP_K, Encoder.SHRINKAGE)) {
            int rounds = encoder == Encoder.SHRINKAGE ? 1 : 3;
            cases.add(Arguments.of(
                    InputType.feedForward(3),
                    new PsdLayer.Builder()
                            .nOut(6)
                            .encoder(encoder)
                            .active(3)
                            .rounds(rounds)
                            .build()));
            cases.add(Arguments.of(
                    InputType.feedForward(3),
                    new PsdLayer.Builder()
                            .nOut(6)
                            .encoder(encoder)
                            .active(3)
                            .nonNegative(true)
                            .build()));
            cases.add(Arguments.of(
                    IMAGES,
                    conv().encoder(encoder)
                            .active(3)
                            .rounds(rounds)
                            .nonNegative(true)
                            .removePatchMean(true)
                            .alpha(encoder == Encoder.TOP_K ? Double.POSITIVE_INFINITY : 6)
                            .pooling(Pooling.average(2))
                            .build()));
        }
        return cases.stream();
    }

    static Stream<Arguments> whitenedLayers() {
        return Stream.of(
                Arguments.of(
                        InputType.feedForward(3),
                        new PsdLayer.Builder().nOut(4).whiten(true).build()),
                Arguments.of(
                        IMAGES,
                        conv().whiten(true).normalizePatches(true).padding(1).build()),
                Arguments.of(
                        IMAGES,
                        conv().encoder(Encoder.THRESHOLD)
                                .rounds(2)
                                .whiten(true)
                                .normalizePatches(true)
                                .build()));
    }

    static Stream<Arguments> signalLayers() {
        return Stream.of(Encoder.TANH, Encoder.TOP_K)
                .map(encoder -> Arguments.of(
                        InputType.recurrent(2, 7),
                        new Conv1dPsdLayer.Builder(3)
                                .nOut(4)
                                .encoder(encoder)
                                .active(2)
                                .alpha(6)
                                .dilation(2)
                                .removePatchMean(true)
                                .build()));
    }

    @ParameterizedTest
    @MethodSource({"sparseEncoders", "whitenedLayers"})
    void sparseEncodersBackpropagate(InputType input, Layer layer) {
        assertBackpropagates(input, layer);
    }

    /** DL4J's own check cannot leave out the dictionary, which later rounds hold fixed. */
    @ParameterizedTest
    @MethodSource({"sparseEncoders", "whitenedLayers", "signalLayers"})
    void sparseEncodersFollowTheGradientOfEquationFour(InputType input, BasePsdLayer conf) {
        MultiLayerNetwork network = network(checkable(), input, conf);
        if (conf.isWhiten()) {
            pretrain(network, batch(input), 1);
        }
        roughened(network);
        network.initGradientsView();
        org.deeplearning4j.nn.api.Layer layer = network.getLayer(0);
        layer.setInput(batch(input), LayerWorkspaceMgr.noWorkspaces());
        DoubleSupplier loss = () -> {
            layer.computeGradientAndScore(LayerWorkspaceMgr.noWorkspaces());
            return layer.score();
        };
        for (String key : List.of("W", "b", "gain", "threshold", "roundGain", conf.rounds() == 1 ? "dictionary" : "")) {
            INDArray values = layer.getParam(key);
            if (values != null) {
                INDArray direction = gaussian(DataType.DOUBLE, 3, values.shape());
                loss.getAsDouble();
                double slope = layer.gradient()
                                .getGradientFor(key)
                                .mul(direction)
                                .sumNumber()
                                .doubleValue()
                        / 3;
                values.addi(direction.mul(1e-6));
                double above = loss.getAsDouble();
                values.subi(direction.mul(2e-6));
                double below = loss.getAsDouble();
                values.addi(direction.mul(1e-6));

                assertThat(slope)
                        .as(key)
                        .isNotZero()
                        .isCloseTo((above - below) / 2e-6, within(1e-5 * Math.max(1, Math.abs(slope))));
            }
        }
    }

    static Stream<Arguments> imageLayers() {
        InputType channelsLast = InputType.convolutional(6, 7, 2, CNN2DFormat.NHWC);
        return Stream.of(
                Arguments.of(
                        IMAGES,
                        conv().stride(2, 1).padding(1, 0).removePatchMean(true).build()),
                Arguments.of(
                        channelsLast,
                        conv().convolutionMode(ConvolutionMode.Same)
                                .stride(2)
                                .rectifier(Rectifier.SPLIT)
                                .pooling(Pooling.max(2).stride(1))
                                .build()),
                Arguments.of(
                        IMAGES,
                        conv().encoder(Encoder.SHRINKAGE)
                                .rectifier(Rectifier.ABS)
                                .contrastNormalization(3)
                                .pooling(Pooling.average(3).stride(2))
                                .build()),
                Arguments.of(IMAGES, new ContrastNormalizationLayer(5)),
                Arguments.of(IMAGES, PyramidPoolingLayer.max(1, 2).withUnitLevels()),
                Arguments.of(channelsLast, PyramidPoolingLayer.average(1, 3)),
                Arguments.of(IMAGES, new ChannelMeanLayer()),
                Arguments.of(channelsLast, new ChannelMeanLayer()),
                Arguments.of(IMAGES, new PowerNormalizationLayer()),
                Arguments.of(IMAGES, new LengthNormalizationLayer()));
    }

    @ParameterizedTest
    @MethodSource("imageLayers")
    void imageLayersBackpropagate(InputType input, Layer layer) {
        assertBackpropagates(input, layer);
    }

    static Stream<Arguments> pretrainLayers() {
        InputType vectors = InputType.feedForward(3);
        InputType images = InputType.convolutional(4, 4, 1);
        return Stream.of(
                Arguments.of(
                        vectors,
                        new PsdLayer.Builder().nOut(2).lambda(0.3).l2(0.1).build()),
                Arguments.of(
                        vectors,
                        new PsdLayer.Builder()
                                .nOut(3)
                                .alpha(6)
                                .encoder(Encoder.SHRINKAGE)
                                .build()),
                Arguments.of(
                        vectors,
                        new PsdLayer.Builder()
                                .nOut(4)
                                .lambda(0.3)
                                .alpha(Double.POSITIVE_INFINITY)
                                .build()),
                Arguments.of(
                        images,
                        new ConvPsdLayer.Builder(2, 2)
                                .nOut(2)
                                .lambda(0.3)
                                .alpha(6)
                                .removePatchMean(true)
                                .build()),
                Arguments.of(
                        images,
                        new ConvPsdLayer.Builder(2, 2)
                                .nOut(2)
                                .lambda(0.3)
                                .alpha(15)
                                .trainOnCrops(3)
                                .build()));
    }

    @ParameterizedTest
    @MethodSource("pretrainLayers")
    void thePretrainingGradientIsThatOfEquationFour(InputType input, Layer layer) {
        MultiLayerNetwork network = roughened(network(checkable(), input, layer));
        network.initGradientsView();
        assertThat(GradientCheckUtil.checkGradientsPretrainLayer(
                        network.getLayer(0), 1e-5, 1e-5, 1e-8, false, true, batch(input), 1))
                .isTrue();
    }

    /** A stock layer underneath puts the gradient for the layer's input to the test too. */
    private static void assertBackpropagates(InputType input, Layer layer) {
        Layer below = input instanceof InputType.InputTypeConvolutional images
                ? new ConvolutionLayer.Builder(1, 1)
                        .nOut(2)
                        .dataFormat(images.getFormat())
                        .build()
                : new DenseLayer.Builder().nOut(3).build();
        MultiLayerNetwork network = roughened(network(checkable(), input, below, layer, softmax(2)));
        assertThat(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                        .net(network)
                        .input(batch(input))
                        .labels(oneHot(DataType.DOUBLE, 3, 2))
                        .excludeParams(
                                layer instanceof BasePsdLayer psd && psd.rounds() > 1
                                        ? Set.of("1_dictionary")
                                        : Set.of())
                        .subset(true)
                        .maxPerParam(8)
                        .maxRelError(1e-5)))
                .isTrue();
    }

    private static ConvPsdLayer.Builder conv() {
        return new ConvPsdLayer.Builder(3, 2).nOut(4);
    }

    private static NeuralNetConfiguration.Builder checkable() {
        return defaults().dataType(DataType.DOUBLE).updater(new NoOp()).activation(Activation.TANH);
    }

    private static INDArray batch(InputType input) {
        long[] shape = input.getShape(true);
        shape[0] = 3;
        return gaussian(DataType.DOUBLE, 5, shape);
    }

    @Test
    void groupLengthsAndGapsBackpropagate() {
        MultiLayerNetwork network = roughened(network(
                checkable(),
                InputType.convolutional(5, 5, 1),
                new ConvPsdLayer.Builder(1).nOut(2).build(),
                new ConvPsdLayer.Builder(3)
                        .nOut(4)
                        .groups(Groups.torus(4, 4, 3, 2))
                        .groupLengths(true)
                        .removePatchMean(true)
                        .gaps(true)
                        .build(),
                softmax(2)));
        INDArray known = gaussian(2, 2, 1, 5, 5).gt(-0.5).castTo(DataType.DOUBLE);
        assertThat(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                        .net(network)
                        .input(gaussian(DataType.DOUBLE, 1, 2, 1, 5, 5))
                        .inputMask(known)
                        .labels(oneHot(DataType.DOUBLE, 2, 2))))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, Double.POSITIVE_INFINITY})
    void pretrainingHasTheRightGradientUnderOtherPenaltiesAndWithGaps(double alpha) {
        INDArray known = gaussian(2, 4, 5).gt(-0.5).castTo(DataType.DOUBLE);
        for (PsdLayer.Builder layer : List.of(
                new PsdLayer.Builder().groups(Groups.blocks(2)), new PsdLayer.Builder().atomWeights(1, 2, 0.5, 1))) {
            MultiLayerNetwork network = roughened(network(
                    checkable(),
                    InputType.feedForward(5),
                    layer.nOut(4).lambda(0.3).ridge(0.2).alpha(alpha).gaps(true).build()));
            network.initGradientsView();
            assertThat(GradientCheckUtil.checkGradientsPretrainLayer(
                            network.getLayer(0),
                            1e-5,
                            1e-5,
                            1e-8,
                            false,
                            true,
                            gaussian(DataType.DOUBLE, 1, 4, 5).mul(known).div(known),
                            1))
                    .isTrue();
        }
    }

    @Test
    void aSpectrogramBackpropagates() {
        MultiLayerNetwork network = roughened(network(
                checkable(),
                InputType.recurrent(1),
                new Conv1dPsdLayer.Builder(1).nOut(2).build(),
                new SpectrogramLayer(6, 4, 0, 0.1, 0.3, 0.5),
                new GlobalPoolingLayer.Builder(PoolingType.AVG).build(),
                softmax(2)));
        assertThat(GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                        .net(network)
                        .input(gaussian(DataType.DOUBLE, 1, 2, 1, 15))
                        .labels(oneHot(DataType.DOUBLE, 2, 2))))
                .isTrue();
    }
}
