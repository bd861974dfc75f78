package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.coding.Parameters;
import org.psd4j.internal.coding.PredictorWeights;
import org.psd4j.internal.coding.Weights;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * Names and shapes the parameters as DL4J does its own: a dense W is inputs × units in order 'f', and a convolutional
 * one units × channels × height × width in order 'c'. Either way, each unit's values lie together.
 */
public record PsdParamInitializer(LayerSpec spec) implements ParamInitializer {

    @Override
    public long numParams(NeuralNetConfiguration conf) {
        return numParams(conf.getLayer());
    }

    @Override
    public long numParams(Layer layer) {
        return Param.SCALE.end(spec);
    }

    @Override
    public List<String> paramKeys(Layer layer) {
        return Arrays.stream(Param.values()).map(Param::key).toList();
    }

    @Override
    public List<String> weightKeys(Layer layer) {
        return List.of(Param.FILTERS.key());
    }

    @Override
    public List<String> biasKeys(Layer layer) {
        return List.of(Param.BIAS.key());
    }

    @Override
    public boolean isWeightParam(Layer layer, String key) {
        return weightKeys(layer).contains(key);
    }

    @Override
    public boolean isBiasParam(Layer layer, String key) {
        return biasKeys(layer).contains(key);
    }

    @Override
    public Map<String, INDArray> init(NeuralNetConfiguration conf, INDArray paramsView, boolean initializeParams) {
        if (initializeParams) {
            initialize((BaseLayer) conf.getLayer(), paramsView);
        }
        paramKeys(conf.getLayer()).forEach(conf::addVariable);
        return getGradientsFromFlattened(conf, paramsView);
    }

    @Override
    public Map<String, INDArray> getGradientsFromFlattened(NeuralNetConfiguration conf, INDArray flat) {
        Map<String, INDArray> views = new LinkedHashMap<>();
        for (Param param : Param.values()) {
            INDArray values = param.within(flat, spec);
            boolean bank = param == Param.FILTERS || param == Param.DICTIONARY;
            views.put(param.key(), bank ? values.reshape(order(), bankShape()) : values);
        }
        return views;
    }

    char order() {
        return spec.conv() == null ? 'f' : 'c';
    }

    /** Starts a layer afresh from these atoms, for inputs of unit scale. */
    void startFrom(Matrix atoms, BaseLayer layer, INDArray flat) {
        Kernels kernels = atoms.kernels();
        double bias = Double.isNaN(layer.getBiasInit()) ? 0 : layer.getBiasInit();
        double gain = Double.isNaN(layer.getGainInit()) ? 1 : layer.getGainInit();
        PredictorWeights predictor = new PredictorWeights(
                atoms.scaled(PredictorWeights.INITIAL_FILTER_LENGTH),
                kernels.row(Vectors.generate(spec.units(), unit -> bias)),
                kernels.row(Vectors.generate(spec.units(), unit -> gain)));
        double lambda = Objects.requireNonNullElse(spec.lambda(), 1.0);
        new FlatParameters(spec, flat, kernels).write(new Parameters(new Weights(predictor, atoms), lambda, 0));
    }

    private void initialize(BaseLayer layer, INDArray flat) {
        Kernels kernels = Kernels.forType(flat.dataType());
        startFrom(
                kernels.samples(Nd4j.randn(kernels.dataType(), spec.units(), spec.inputs()))
                        .unitRows(),
                layer,
                flat);
        if (spec.ownWeightInit() && layer.getWeightInitFn() != null) {
            double fanOut = (double) spec.units() * spec.inputs() / spec.nIn();
            layer.getWeightInitFn().init(spec.inputs(), fanOut, bankShape(), order(), Param.FILTERS.within(flat, spec));
        }
    }

    private long[] bankShape() {
        ConvSpec conv = spec.conv();
        return conv == null
                ? new long[] {spec.nIn(), spec.units()}
                : new long[] {
                    spec.units(),
                    spec.nIn(),
                    conv.kernel().height(),
                    conv.kernel().width()
                };
    }
}
