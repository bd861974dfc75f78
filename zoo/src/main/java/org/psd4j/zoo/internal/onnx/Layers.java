package org.psd4j.zoo.internal.onnx;

import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.Convolution2D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.psd4j.BasePsdLayer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.MahalanobisLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdWeights;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.SpectrogramLayer;

/** Chooses each layer's export. DL4J's classes must match exactly, since a subclass may compute anything. */
final class Layers {
    private Layers() {}

    /** Exports one layer. {@code runtime} holds its parameters, and {@code shape} is that of its input. */
    static Value export(Layer conf, org.deeplearning4j.nn.api.Layer runtime, Value input, long[] shape) {
        Class<?> kind = conf.getClass();
        if (conf instanceof FrozenLayer frozen) {
            return export(frozen.getLayer(), runtime, input, shape);
        } else if (conf instanceof FrozenLayerWithBackprop frozen) {
            return export(frozen.getUnderlying(), runtime, input, shape);
        } else if (conf instanceof BasePsdLayer) {
            return PsdLayers.export(PsdWeights.of(runtime).orElseThrow(), input);
        } else if (conf instanceof ContrastNormalizationLayer contrast) {
            return Transforms.contrast(contrast, input);
        } else if (conf instanceof PyramidPoolingLayer pyramid) {
            return Transforms.pyramid(pyramid, input, shape);
        } else if (conf instanceof ChannelMeanLayer mean) {
            return Transforms.channelMean(mean, input);
        } else if (conf instanceof SpectrogramLayer spectrogram) {
            return Transforms.spectrogram(spectrogram, input, (int) shape[1]);
        } else if (conf instanceof PowerNormalizationLayer) {
            return Transforms.signedRoot(input);
        } else if (conf instanceof LengthNormalizationLayer) {
            return Transforms.unitLength(input, shape.length);
        } else if (conf instanceof MahalanobisLayer distance) {
            return Mahalanobis.export(distance, runtime, input, shape);
        } else if (kind == ConvolutionLayer.class || kind == Convolution2D.class) {
            ConvolutionLayer convolution = (ConvolutionLayer) conf;
            return Activations.apply(
                    convolution.getActivationFn(), StockLayers.convolution(convolution, runtime, input));
        } else if (kind == BatchNormalization.class) {
            return StockLayers.batchNormalization(runtime, input, shape);
        } else if (kind == DropoutLayer.class) {
            return input;
        } else if (kind == DenseLayer.class || kind == OutputLayer.class) {
            FeedForwardLayer dense = (FeedForwardLayer) conf;
            return Activations.apply(dense.getActivationFn(), StockLayers.linear(runtime, input));
        } else if (kind == ActivationLayer.class) {
            return Activations.apply(((ActivationLayer) conf).getActivationFn(), input);
        } else if (kind == SubsamplingLayer.class || kind == Subsampling1DLayer.class) {
            return StockLayers.subsampling((SubsamplingLayer) conf, input, shape);
        } else if (kind == GlobalPoolingLayer.class) {
            return StockLayers.globalPooling((GlobalPoolingLayer) conf, input, shape.length);
        }
        throw new UnsupportedPart(conf);
    }
}
