package org.psd4j.zoo.internal.onnx;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToRnnPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.RnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** DL4J's dense and pooling layers, and the preprocessors that it puts between layers. */
final class StockLayers {
    /** What ND4J's layer normalisation adds to the variance. */
    private static final double LAYER_NORM_EPSILON = 1e-5;

    private StockLayers() {}

    /** A dense or an output layer, up to its activation. */
    static Value linear(Layer layer, Value rows) {
        Value sums = rows.matMul(layer.getParam("W"));
        if (layer.paramTable().containsKey("g")) {
            sums = sums.op(
                            "LayerNormalization",
                            sums.constant(layer.getParam("g").reshape(-1)))
                    .with("epsilon", LAYER_NORM_EPSILON);
        }
        return layer.paramTable().containsKey("b")
                ? sums.plus(sums.constant(layer.getParam("b").reshape(-1)))
                : sums;
    }

    static Value subsampling(SubsamplingLayer conf, Value input, long[] shape) {
        Layout layout = new Layout(conf instanceof Subsampling1DLayer, conf.getCnn2dDataFormat() == CNN2DFormat.NCHW);
        // DL4J pools in Causal mode as it does in Truncate mode.
        ConvolutionMode mode =
                conf.getConvolutionMode() == ConvolutionMode.Same ? ConvolutionMode.Same : ConvolutionMode.Truncate;
        Window window = layout.signal()
                ? Window.alongTime(
                        conf.getKernelSize()[0], conf.getStride()[0], conf.getDilation()[0], conf.getPadding()[0], mode)
                : new Window(conf.getKernelSize(), conf.getStride(), conf.getDilation(), conf.getPadding(), mode);
        Value maps = layout.toMaps(input);
        UnaryOperator<Value> sum = values -> window.sums(values, layout.channels(shape));
        return layout.fromMaps(
                switch (conf.getPoolingType()) {
                    case MAX -> window.maxima(maps);
                    case SUM -> sum.apply(maps);
                    case PNORM -> norm(maps, conf.getPnorm(), sum);
                    case AVG ->
                        sum.apply(maps)
                                .over(
                                        conf.isAvgPoolIncludePadInDivisor()
                                                ? maps.constant(window.taps())
                                                : sum.apply(maps.filledWith(1)));
                });
    }

    static Value globalPooling(GlobalPoolingLayer conf, Value input, int rank) {
        int[] axes =
                conf.getPoolingDimensions() == null ? IntStream.range(2, rank).toArray() : conf.getPoolingDimensions();
        Value pooled =
                switch (conf.getPoolingType()) {
                    case MAX -> input.reduce("ReduceMax", axes);
                    case AVG -> input.mean(axes);
                    case SUM -> input.reduce("ReduceSum", axes);
                    case PNORM -> norm(input, conf.getPnorm(), powers -> powers.reduce("ReduceSum", axes));
                };
        return conf.isCollapseDimensions() ? pooled.squeeze(axes) : pooled;
    }

    private static Value norm(Value input, int p, UnaryOperator<Value> sum) {
        return sum.apply(input.op("Abs").op("Pow", input.constant(p))).op("Pow", input.constant(1.0 / p));
    }

    /**
     * Applies a preprocessor. Between signals and rows, each step is a row, and the samples change fastest.
     *
     * @param batch the network's input, which knows the number of samples
     */
    static Value reshaped(InputPreProcessor conf, Value input, long[] shape, Value batch) {
        if (conf instanceof CnnToFeedForwardPreProcessor) {
            return input.flatten();
        }
        if (conf instanceof FeedForwardToCnnPreProcessor images) {
            return shape.length == 4
                    ? input
                    : input.reshape(0, (int) images.getNumChannels(), (int) images.getInputHeight(), (int)
                            images.getInputWidth());
        }
        if (conf instanceof RnnToFeedForwardPreProcessor rows) {
            if (shape.length == 2) {
                return input;
            }
            Value steps =
                    rows.getRnnDataFormat() == RNNFormat.NCW ? input.transpose(2, 0, 1) : input.transpose(1, 0, 2);
            return steps.flatten().with("axis", 2);
        }
        if (conf instanceof FeedForwardToRnnPreProcessor signals) {
            List<Value> sizes = List.of(input.graph().integers(-1), batch.sizes(0, 1), input.sizes(1, 2));
            Value steps = input.op("Reshape", Value.concat(0, sizes));
            return signals.getRnnDataFormat() == RNNFormat.NCW ? steps.transpose(1, 2, 0) : steps.transpose(1, 0, 2);
        }
        throw new UnsupportedPart(conf);
    }

    static Value convolution(ConvolutionLayer conf, Layer runtime, Value input) {
        Layout layout = new Layout(false, conf.getCnn2dDataFormat() == CNN2DFormat.NCHW);
        Window window = new Window(
                conf.getKernelSize(),
                conf.getStride(),
                conf.getDilation(),
                conf.getPadding(),
                conf.getConvolutionMode());
        Value maps = window.convolve(layout.toMaps(input), runtime.getParam("W"));
        return layout.fromMaps(
                conf.hasBias() ? maps.plus(maps.constant(runtime.getParam("b").reshape(-1, 1, 1))) : maps);
    }

    /**
     * After training the layer is a scale and a shift for each channel. Both are read off its answers to zeros and to
     * ones, which holds for each of the ways in which DL4J stores its statistics.
     */
    static Value batchNormalization(Layer runtime, Value input, long[] shape) {
        INDArray zeros = Nd4j.zeros(runtime.params().dataType(), shape);
        INDArray shift =
                runtime.activate(zeros, false, LayerWorkspaceMgr.noWorkspaces()).dup('c');
        INDArray scale = runtime.activate(zeros.add(1), false, LayerWorkspaceMgr.noWorkspaces())
                .sub(shift);
        if (shape.length == 3) {
            // A series may have any length, and every step has the same scale and shift.
            INDArrayIndex[] step = {NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.interval(0, 1)};
            shift = shift.get(step);
            scale = scale.get(step);
        }
        return input.times(input.constant(scale)).plus(input.constant(shift));
    }
}
