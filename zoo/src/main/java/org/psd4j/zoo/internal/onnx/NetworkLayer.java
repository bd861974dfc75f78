package org.psd4j.zoo.internal.onnx;

import java.util.OptionalInt;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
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
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.options.Encoder;

/**
 * One layer of a network, and the one place that chooses its export.
 *
 * @param runtime the layer that holds the parameters
 * @param coder asked for only if this is a PSD layer
 */
record NetworkLayer(Layer conf, org.deeplearning4j.nn.api.Layer runtime, Supplier<PsdCoder> coder) {

    /** The shape is the input's. DL4J's classes must match exactly, since a subclass may compute anything. */
    Value export(Value input, long[] shape) {
        Class<?> kind = conf.getClass();
        if (conf instanceof FrozenLayer frozen) {
            return new NetworkLayer(frozen.getLayer(), runtime, coder).export(input, shape);
        } else if (conf instanceof FrozenLayerWithBackprop frozen) {
            return new NetworkLayer(frozen.getUnderlying(), runtime, coder).export(input, shape);
        } else if (conf instanceof PsdLayer dense) {
            return PsdLayers.dense(predictor(dense), input);
        } else if (conf instanceof ConvPsdLayer image) {
            return PsdLayers.image(image, predictor(image), input);
        } else if (conf instanceof Conv1dPsdLayer signal) {
            return PsdLayers.signal(signal, predictor(signal), input);
        } else if (conf instanceof ContrastNormalizationLayer contrast) {
            return Transforms.contrast(contrast, input);
        } else if (conf instanceof PyramidPoolingLayer pyramid) {
            return Transforms.pyramid(pyramid, input, shape);
        } else if (conf instanceof ChannelMeanLayer mean) {
            return Transforms.channelMean(mean, input);
        } else if (conf instanceof PowerNormalizationLayer) {
            return Transforms.signedRoot(input);
        } else if (conf instanceof LengthNormalizationLayer) {
            return Transforms.unitLength(input, shape.length);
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

    private Predictor predictor(BasePsdLayer psd) {
        return Predictor.of(
                psd, runtime, psd.getEncoder() == Encoder.TOP_K ? coder.get().active() : OptionalInt.empty());
    }
}
