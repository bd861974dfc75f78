package org.psd4j.internal.layer;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.training.Parameters;
import org.psd4j.internal.training.Weights;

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
        return Param.of(spec).values().stream().mapToLong(Param::length).sum();
    }

    @Override
    public List<String> paramKeys(Layer layer) {
        return List.copyOf(Param.of(spec).keySet());
    }

    @Override
    public List<String> weightKeys(Layer layer) {
        return List.of(Param.FILTERS);
    }

    @Override
    public List<String> biasKeys(Layer layer) {
        return List.of(Param.BIAS);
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
        Geometry geometry = spec.geometry();
        Param.of(spec).forEach((key, param) -> {
            INDArray values = param.within(flat);
            boolean bank = key.equals(Param.FILTERS) || key.equals(Param.DICTIONARY);
            views.put(key, bank ? values.reshape(geometry.filterOrder(), geometry.filterShape(spec.units())) : values);
        });
        return views;
    }

    /** Starts a layer afresh from these atoms, for inputs of unit scale. They lie in the given space. */
    void startFrom(Matrix atoms, SampleSpace space, BaseLayer layer, INDArray flat) {
        double bias = Double.isNaN(layer.getBiasInit()) ? 0 : layer.getBiasInit();
        double gain = Double.isNaN(layer.getGainInit()) ? 1 : layer.getGainInit();
        Weights weights = Weights.initial(spec.objective().predictor(), atoms, spec.units(), bias, gain);
        FlatParameters stored = new FlatParameters(spec, flat);
        stored.write(space);
        stored.write(new Parameters(weights, spec.objective().lambdaControl().inForce(1), 0), space);
    }

    private void initialize(BaseLayer layer, INDArray flat) {
        Kernels kernels = Kernels.forType(flat.dataType());
        Geometry geometry = spec.geometry();
        startFrom(
                spec.objective()
                        .constrained(kernels.arrays()
                                .samples(Nd4j.randn(kernels.dataType(), spec.units(), geometry.atomLength()))
                                .unitRows()),
                SampleSpace.initial(spec, kernels),
                layer,
                flat);
        if (spec.ownWeightInit() && layer.getWeightInitFn() != null) {
            double fanOut =
                    (double) spec.units() * geometry.convolution().kernel().cells();
            INDArray filters = new FlatParameters(spec, flat).view(Param.FILTERS);
            layer.getWeightInitFn()
                    .init(
                            geometry.atomLength(),
                            fanOut,
                            geometry.filterShape(spec.units()),
                            geometry.filterOrder(),
                            filters);
        }
    }
}
