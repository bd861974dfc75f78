package org.psd4j.onnx;

import static org.psd4j.onnx.OwnNetworks.IMAGE;
import static org.psd4j.onnx.OwnNetworks.ROW;
import static org.psd4j.onnx.OwnNetworks.SIGNAL;
import static org.psd4j.onnx.OwnNetworks.assertAgrees;
import static org.psd4j.onnx.OwnNetworks.assertListAgrees;
import static org.psd4j.onnx.OwnNetworks.list;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.psd4j.BasePsdLayer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;

/** Each setting of psd4j's layers gives the same features in ONNX Runtime. */
class PsdLayersTest {
    record Coding(Encoder encoder, int rounds, boolean nonNegative) {
        <T extends BasePsdLayer.Builder<T>> T of(T layer) {
            return layer.nOut(12).encoder(encoder).active(5).rounds(rounds).nonNegative(nonNegative);
        }
    }

    static Stream<Coding> codings() {
        return Arrays.stream(Encoder.values())
                .flatMap(encoder -> Stream.of(1, 3)
                        .filter(rounds -> rounds == 1 || encoder == Encoder.THRESHOLD || encoder == Encoder.TOP_K)
                        .flatMap(rounds ->
                                Stream.of(new Coding(encoder, rounds, false), new Coding(encoder, rounds, true))));
    }

    @ParameterizedTest
    @MethodSource("codings")
    void everyEncoderAgreesInEveryLayer(Coding coding) throws IOException, OrtException {
        assertListAgrees(ROW, coding.of(new PsdLayer.Builder()).build());
        for (boolean centred : new boolean[] {false, true}) {
            assertListAgrees(
                    IMAGE,
                    coding.of(new ConvPsdLayer.Builder(3, 4).stride(2, 1).padding(1, 2))
                            .removePatchMean(centred)
                            .build());
            assertListAgrees(
                    SIGNAL,
                    coding.of(new Conv1dPsdLayer.Builder(4).dilation(2))
                            .removePatchMean(centred)
                            .build());
        }
    }

    @ParameterizedTest
    @MethodSource("codings")
    void whitenedLayersOnNormalisedPatchesAgree(Coding coding) throws IOException, OrtException {
        assertPretrainedAgrees(ROW, coding.of(new PsdLayer.Builder()).whiten(true));
        assertPretrainedAgrees(
                IMAGE,
                coding.of(new ConvPsdLayer.Builder(3, 4).stride(2, 1).padding(1, 2))
                        .normalizePatches(true)
                        .whiten(true));
        assertPretrainedAgrees(
                SIGNAL,
                coding.of(new Conv1dPsdLayer.Builder(4).dilation(2).convolutionMode(ConvolutionMode.Causal))
                        .normalizePatches(true)
                        .whiten(true));
    }

    /** Pretraining is what estimates the whitening and the patches' floor. */
    private static void assertPretrainedAgrees(int[] shape, BasePsdLayer.Builder<?> layer)
            throws IOException, OrtException {
        MultiLayerNetwork network = Stacks.of(1, shape, layer.<BasePsdLayer>build());
        PsdPretrainer.builder()
                .sampleSize(256)
                .build()
                .pretrain(network, Samples.of(RealInputs.of(30, shape)).iterator(30));
        Exported.assertAgrees(
                PsdModel.builder(network, Preprocessing.none(shape)).build(), RealInputs.of(4, shape));
    }

    @ParameterizedTest
    @EnumSource
    void everyRectifierAgreesInEveryLayer(Rectifier rectifier) throws IOException, OrtException {
        assertListAgrees(
                ROW, new PsdLayer.Builder().nOut(6).rectifier(rectifier).build());
        assertListAgrees(IMAGE, image().rectifier(rectifier).build());
        assertListAgrees(SIGNAL, signal().rectifier(rectifier).build());
        assertListAgrees(
                SIGNAL,
                signal().rectifier(rectifier)
                        .encoder(Encoder.THRESHOLD)
                        .nonNegative(rectifier == Rectifier.NONE)
                        .dilation(1, 3)
                        .poolOverTime(true)
                        .build());
    }

    @ParameterizedTest
    @EnumSource
    void poolingAgrees(Pooling.Kind kind) throws IOException, OrtException {
        assertListAgrees(IMAGE, image().pooling(new Pooling(kind, 3, 4, 2, 3)).build());
        assertListAgrees(
                IMAGE,
                image().contrastNormalization(5)
                        .pooling(new Pooling(kind, 2, 2, 2, 2))
                        .build());
        assertListAgrees(SIGNAL, signal().pooling(new Pooling(kind, 4, 4, 3, 3)).build());
    }

    @ParameterizedTest
    @CsvSource({
        "Truncate, 2, 1",
        "Strict, 1, 2",
        "Same, 1, 0",
        "Same, 2, 0",
        "Same, 5, 0",
        "Causal, 1, 0",
        "Causal, 3, 0"
    })
    void everyPaddingAgreesAtAnyLength(ConvolutionMode mode, int stride, int padding) throws IOException, OrtException {
        if (mode != ConvolutionMode.Causal) {
            assertListAgrees(
                    IMAGE,
                    image().convolutionMode(mode)
                            .stride(stride)
                            .padding(padding)
                            .build());
        }
        Conv1dPsdLayer layer = signal().convolutionMode(mode)
                .stride(stride)
                .padding(padding)
                .dilation(3)
                .build();
        Exported.assertAgrees(
                OwnNetworks.model(list(InputType.recurrent(3), layer), SIGNAL),
                RealInputs.of(2, SIGNAL),
                RealInputs.of(2, 3, 33));
    }

    @Test
    void theLayersWithoutParametersAgree() throws IOException, OrtException {
        assertListAgrees(IMAGE, new ContrastNormalizationLayer(5), image().build(), new PowerNormalizationLayer());
        assertListAgrees(IMAGE, image().build(), new LengthNormalizationLayer());
        assertListAgrees(IMAGE, new ChannelMeanLayer(), image().build());
        assertListAgrees(IMAGE, image().build(), PyramidPoolingLayer.average(1, 5));
        assertListAgrees(IMAGE, image().build(), PyramidPoolingLayer.max(2, 3).withUnitLevels());
        assertListAgrees(SIGNAL, signal().build(), new PowerNormalizationLayer(), new LengthNormalizationLayer());
    }

    @Test
    void aFlatImageHasNoContrast() throws IOException, OrtException {
        PsdModel model = PsdModel.builder(
                        list(InputType.convolutional(14, 17, 2), new ContrastNormalizationLayer(5), image().build()),
                        Preprocessing.none(IMAGE))
                .build();
        Exported.assertAgrees(
                model,
                RealInputs.of(2, IMAGE)
                        .putSlice(0, RealInputs.of(1, IMAGE).assign(201).slice(0)));
    }

    @Test
    void channelsMayComeLast() throws IOException, OrtException {
        InputType images = InputType.convolutional(14, 17, 2, CNN2DFormat.NHWC);
        assertAgrees(list(images, new ContrastNormalizationLayer(3), image().build()), 14, 17, 2);
        assertAgrees(list(images, image().build(), PyramidPoolingLayer.max(1, 3)), 14, 17, 2);
        assertAgrees(list(InputType.recurrent(3, 26, RNNFormat.NWC), signal().build()), 26, 3);
    }

    private static ConvPsdLayer.Builder image() {
        return new ConvPsdLayer.Builder(3, 4).nOut(6);
    }

    private static Conv1dPsdLayer.Builder signal() {
        return new Conv1dPsdLayer.Builder(4).nOut(6);
    }

    @Test
    void groupLengthsAgreeInEveryLayer() throws IOException, OrtException {
        Groups map = Groups.torus(4, 6, 3, 2);
        assertListAgrees(
                ROW,
                new PsdLayer.Builder()
                        .nOut(5)
                        .groups(Groups.blocks(3))
                        .groupLengths(true)
                        .build());
        assertListAgrees(
                IMAGE,
                image().nOut(6)
                        .groups(map)
                        .groupLengths(true)
                        .pooling(Pooling.max(2))
                        .build());
        assertListAgrees(SIGNAL, signal().nOut(6).groups(map).groupLengths(true).build());
    }
}
