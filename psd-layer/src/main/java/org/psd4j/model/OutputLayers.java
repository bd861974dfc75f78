package org.psd4j.model;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Puts an output layer on a network's features. */
final class OutputLayers {
    private OutputLayers() {}

    /** Copies the feature layers, and puts a newly initialised output layer on them. */
    static MultiLayerNetwork replace(MultiLayerNetwork network, InputType input, OutputLayer head) {
        int kept = network.getnLayers() - (network.getOutputLayer() instanceof IOutputLayer ? 1 : 0);
        MultiLayerConfiguration conf = network.getLayerWiseConfigurations().clone();
        InputType features =
                kept == 0 ? input : conf.getLayerActivationTypes(input).get(kept - 1);
        NeuralNetConfiguration.Builder defaults =
                new NeuralNetConfiguration.Builder().seed(conf.getConf(0).getSeed());
        List<NeuralNetConfiguration> layers = new ArrayList<>(conf.getConfs().subList(0, kept));
        head.setLayerName("classifier");
        layers.add(defaults.layer(head).build());
        conf.setConfs(layers);
        conf.getInputPreProcessors().compute(kept, (index, old) -> head.getPreProcessorForInputType(features));
        MultiLayerNetwork result = new MultiLayerNetwork(conf);
        result.init();
        for (int index = 0; index < kept; index++) {
            if (network.getLayer(index).numParams() > 0) {
                INDArray parameters = result.getLayer(index).params();
                parameters.assign(network.getLayer(index).params().reshape(parameters.shape()));
            }
        }
        return result;
    }
}
