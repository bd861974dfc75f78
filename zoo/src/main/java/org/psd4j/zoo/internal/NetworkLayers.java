package org.psd4j.zoo.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.spi.Graphs;

/** The layers of a DL4J network of either kind. */
public final class NetworkLayers {
    private NetworkLayers() {}

    /** Every layer, each after all that feed it. */
    public static List<Layer> layersOf(Model network) {
        network.init();
        if (network instanceof ComputationGraph graph) {
            return Arrays.stream(graph.topologicalSortOrder())
                    .mapToObj(index -> graph.getVertices()[index].getLayer())
                    .filter(Objects::nonNull)
                    .toList();
        }
        return List.of(((MultiLayerNetwork) network).getLayers());
    }

    /** The configurations of a list's layers. */
    public static List<org.deeplearning4j.nn.conf.layers.Layer> configured(MultiLayerConfiguration list) {
        return list.getConfs().stream().map(NeuralNetConfiguration::getLayer).toList();
    }

    /** The configurations of a graph's layers, in the order in which they were added. */
    public static List<org.deeplearning4j.nn.conf.layers.Layer> configured(ComputationGraphConfiguration graph) {
        return graph.getVertices().values().stream()
                .filter(LayerVertex.class::isInstance)
                .map(vertex -> ((LayerVertex) vertex).getLayerConf().getLayer())
                .toList();
    }

    /** The layer inside any wrappers, such as that of a frozen one. */
    public static Layer unwrapped(Layer layer) {
        return layer instanceof BaseWrapperLayer wrapper ? unwrapped(wrapper.getUnderlying()) : layer;
    }

    /** Returns the network less its output layer, or the network itself if it has none. */
    public static Model withoutClassifier(Model network) {
        List<Layer> layers = layersOf(network);
        Layer top = layers.get(layers.size() - 1);
        if (!(top instanceof IOutputLayer)) {
            return network;
        }
        Model features;
        if (network instanceof ComputationGraph graph) {
            ComputationGraphConfiguration conf = Graphs.copy(graph.getConfiguration());
            String name = top.conf().getLayer().getLayerName();
            conf.getVertices().remove(name);
            conf.setNetworkOutputs(conf.getVertexInputs().remove(name));
            conf.setTopologicalOrder(null);
            conf.setTopologicalOrderStr(null);
            features = new ComputationGraph(conf);
        } else {
            MultiLayerConfiguration conf =
                    ((MultiLayerNetwork) network).getLayerWiseConfigurations().clone();
            conf.getConfs().remove(top.getIndex());
            conf.getInputPreProcessors().remove(top.getIndex());
            features = new MultiLayerNetwork(conf);
        }
        features.init();
        features.paramTable().forEach((key, values) -> values.assign(network.getParam(key)));
        return features;
    }
}
