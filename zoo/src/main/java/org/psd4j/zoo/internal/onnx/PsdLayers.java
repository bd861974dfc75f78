package org.psd4j.zoo.internal.onnx;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import onnx.Onnx.TensorProto.DataType;
import org.psd4j.BasePsdLayer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdWeights;
import org.psd4j.options.Pooling;

/** Exports the three PSD layers: each one's predictor, and then its rectifier, normalisation and pooling. */
final class PsdLayers {
    private PsdLayers() {}

    static Value export(PsdWeights weights, Value input) {
        Predictor predictor = new Predictor(weights, weights.filters());
        if (weights.settings() instanceof ConvPsdLayer image) {
            return image(image, predictor, input);
        }
        return weights.settings() instanceof Conv1dPsdLayer signal
                ? signal(signal, predictor, input)
                : rectified(predictor.ofRows(input), weights.settings());
    }

    private static Value image(ConvPsdLayer conf, Predictor predictor, Value input) {
        Layout layout = Layout.of(conf.getDataFormat());
        Window window = new Window(
                conf.getKernelSize(), conf.getStride(), new int[] {1, 1}, conf.getPadding(), conf.getConvolutionMode());
        Predictor filters = conf.isRemovePatchMean() ? predictor.centred(conf.getNIn() * window.taps()) : predictor;
        Value images = layout.toMaps(input);
        UnaryOperator<Value> scale =
                conf.isNormalizePatches() ? PatchScale.ofImages(predictor, images, window) : UnaryOperator.identity();
        Value maps = rectified(filters.ofMaps(images, window, scale), conf);
        Integer contrast = conf.getContrastWindow();
        if (contrast != null) {
            maps = Transforms.contrast(maps, contrast);
        }
        Pooling pooling = conf.getPooling();
        return layout.fromMaps(pooling == null ? maps : pooled(maps, pooling));
    }

    private static Value signal(Conv1dPsdLayer conf, Predictor predictor, Value input) {
        Layout layout = Layout.of(conf.getDataFormat());
        Value signals = layout.toMaps(input);
        Predictor filters = conf.isRemovePatchMean() ? predictor.centred(conf.getKernelSize()) : predictor;
        List<Value> maps = new ArrayList<>();
        for (int dilation : conf.getDilation()) {
            Window window = Window.alongTime(
                    conf.getKernelSize(), conf.getStride(), dilation, conf.getPadding(), conf.getConvolutionMode());
            UnaryOperator<Value> scale = conf.isNormalizePatches()
                    ? PatchScale.ofSignals(predictor, signals, window)
                    : UnaryOperator.identity();
            maps.add(rectified(filters.ofMaps(signals, window, scale), conf));
        }
        if (conf.isPoolOverTime()) {
            return summary(conf, signals, maps);
        }
        Pooling pooling = conf.getPooling();
        return layout.fromMaps(
                pooling == null
                        ? maps.get(0)
                        : pooled(
                                maps.get(0),
                                new Pooling(pooling.kind(), 1, pooling.width(), 1, pooling.horizontalStride())));
    }

    private static Value summary(Conv1dPsdLayer conf, Value signals, List<Value> dilations) {
        List<Value> parts = new ArrayList<>();
        for (Value maps : dilations) {
            parts.addAll(List.of(maps.op("Sign").mean(3), maps.mean(3), maps.reduce("ReduceMax", 3)));
        }
        if (conf.isRemovePatchMean()) {
            parts.add(signals.mean(3));
        }
        Value summary = Value.concat(1, parts).flatten();
        // The layer refuses a series that fills no filter.
        Value steps = signals.sizes(3, 4);
        return summary.where(steps.above(steps.constant(conf.getKernelSize() - 1)), summary.constant(Double.NaN));
    }

    private static Value rectified(Value codes, BasePsdLayer layer) {
        return switch (layer.getRectifier()) {
            case NONE ->
                layer.isGroupLengths()
                        ? lengths(
                                codes, Objects.requireNonNull(layer.getGroups()).members(layer.units()))
                        : codes;
            case ABS -> codes.op("Abs");
            case SPLIT -> Value.concat(1, List.of(codes, codes.op("Neg"))).op("Relu");
        };
    }

    private static Value lengths(Value codes, int[][] groups) {
        Graph graph = codes.graph();
        double[] members = Arrays.stream(groups)
                .flatMapToInt(Arrays::stream)
                .asDoubleStream()
                .toArray();
        Value indices = graph.constant(DataType.INT64, members, groups.length, groups[0].length);
        return codes.op("Gather", indices).with("axis", 1).reduce("ReduceL2", 2).squeeze(2);
    }

    private static Value pooled(Value maps, Pooling pooling) {
        return maps.op(pooling.kind() == Pooling.Kind.MAX ? "MaxPool" : "AveragePool")
                .with("kernel_shape", new int[] {pooling.height(), pooling.width()})
                .with("strides", new int[] {pooling.verticalStride(), pooling.horizontalStride()});
    }
}
