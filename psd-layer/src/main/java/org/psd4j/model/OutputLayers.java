package org.psd4j.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.layer.Network;
import org.psd4j.spi.Graphs;

/** Puts an output layer on a network's features. */
final class OutputLayers {
    private static final String NAME = "classifier";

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
        head.setLayerName(NAME);
        layers.add(defaults.layer(head).build());
        conf.setConfs(layers);
        conf.getInputPreProcessors().compute(kept, (index, old) -> head.getPreProcessorForInputType(features));
        MultiLayerNetwork result = new MultiLayerNetwork(conf);
        result.init();
        for (int index = 0; index < kept; index++) {
            copyParameters(network.getLayer(index), result.getLayer(index));
        }
        return result;
    }

    /** The same for a graph with one input and one output. */
    static ComputationGraph replace(ComputationGraph graph, InputType input, OutputLayer head) {
        ComputationGraphConfiguration conf = Graphs.copy(graph.getConfiguration());
        if (conf.getNetworkInputs().size() != 1 || conf.getNetworkOutputs().size() != 1) {
            throw new IllegalArgumentException(
                    "A classifier needs a graph with one input and one output, but got %s and %s."
                            .formatted(conf.getNetworkInputs(), conf.getNetworkOutputs()));
        }
        String output = conf.getNetworkOutputs().get(0);
        boolean hasHead = Network.of(graph).head().isPresent();
        String source = hasHead
                ? Objects.requireNonNull(conf.getVertexInputs().get(output)).get(0)
                : output;
        String name = hasHead ? output : NAME;
        while (!hasHead && conf.getVertices().containsKey(name)) {
            name += "-top";
        }
        InputType features = conf.getLayerActivationTypes(false, false, input).get(source);
        head.setLayerName(name);
        NeuralNetConfiguration layer = new NeuralNetConfiguration.Builder()
                .seed(conf.getDefaultConfiguration().getSeed())
                .layer(head)
                .build();
        conf.getVertices().put(name, new LayerVertex(layer, head.getPreProcessorForInputType(features)));
        conf.getVertexInputs().put(name, new ArrayList<>(List.of(source)));
        conf.setNetworkOutputs(new ArrayList<>(List.of(name)));
        conf.setTopologicalOrder(null);
        conf.setTopologicalOrderStr(null);
        ComputationGraph result = new ComputationGraph(conf);
        result.init();
        for (Layer kept : result.getLayers()) {
            if (!Network.nameOf(kept).equals(name)) {
                copyParameters(graph.getLayer(Network.nameOf(kept)), kept);
            }
        }
        return result;
    }

    private static void copyParameters(Layer from, Layer to) {
        if (from.numParams() > 0) {
            INDArray parameters = to.params();
            parameters.assign(from.params().reshape(parameters.shape()));
        }
    }
}
