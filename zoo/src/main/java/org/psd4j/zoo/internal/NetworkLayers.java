package org.psd4j.zoo.internal;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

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

    /** The configurations of a graph's layers, in the order in which they were added. */
    public static Map<String, org.deeplearning4j.nn.conf.layers.Layer> byName(ComputationGraphConfiguration graph) {
        Map<String, org.deeplearning4j.nn.conf.layers.Layer> layers = new LinkedHashMap<>();
        graph.getVertices().forEach((name, vertex) -> {
            if (vertex instanceof LayerVertex held) {
                layers.put(name, held.getLayerConf().getLayer());
            }
        });
        return layers;
    }

    /** The layer inside any wrappers, such as that of a frozen one. */
    public static Layer unwrapped(Layer layer) {
        return layer instanceof BaseWrapperLayer wrapper ? unwrapped(wrapper.getUnderlying()) : layer;
    }
}
