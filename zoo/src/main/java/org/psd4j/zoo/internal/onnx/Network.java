package org.psd4j.zoo.internal.onnx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.graph.FrozenVertex;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Walks a list or a graph of layers from its input to its first output. */
final class Network {
    private final Flow input;
    private final Map<String, Flow> vertices = new HashMap<>();

    /** A value, and what DL4J has in its place for one sample. The shapes come from that, and are never inferred. */
    record Flow(Value value, INDArray example) {}

    /** What the last layer takes and gives. */
    record Ends(Flow input, Flow output) {}

    private Network(Flow input) {
        this.input = input;
    }

    /** Adds the network to its input's graph, or throws {@code IllegalArgumentException} to name what it cannot. */
    static Ends export(Model model, Flow input) {
        Network network = new Network(input);
        return model instanceof ComputationGraph graph ? network.graph(graph) : network.list((MultiLayerNetwork) model);
    }

    private Ends graph(ComputationGraph graph) {
        ComputationGraphConfiguration conf = graph.getConfiguration();
        if (conf.getNetworkInputs().size() != 1) {
            throw new IllegalArgumentException(
                    "ONNX export needs a graph with one input, but got " + conf.getNetworkInputs() + ".");
        }
        return vertex(graph, conf.getNetworkOutputs().get(0));
    }

    private Ends list(MultiLayerNetwork list) {
        MultiLayerConfiguration conf = list.getLayerWiseConfigurations();
        Ends ends = new Ends(input, input);
        for (int i = 0; i < list.getnLayers(); i++) {
            var layer = conf.getConf(i).getLayer();
            try {
                ends = layer(layer, list.getLayer(i), preprocessed(conf.getInputPreProcess(i), ends.output()));
            } catch (UnsupportedPart part) {
                throw part.at(Objects.requireNonNullElse(layer.getLayerName(), "layer" + i));
            }
        }
        return ends;
    }

    private Ends vertex(ComputationGraph graph, String name) {
        ComputationGraphConfiguration conf = graph.getConfiguration();
        List<Flow> sources = Objects.requireNonNull(conf.getVertexInputs().get(name)).stream()
                .map(source -> outputOf(graph, source))
                .toList();
        try {
            return vertex(graph, name, Objects.requireNonNull(conf.getVertices().get(name)), sources);
        } catch (UnsupportedPart part) {
            throw part.at(name);
        }
    }

    private Ends vertex(ComputationGraph graph, String name, GraphVertex vertex, List<Flow> sources) {
        Flow first = sources.get(0);
        if (vertex instanceof FrozenVertex frozen) {
            return vertex(graph, name, frozen.getUnderlying(), sources);
        }
        if (vertex instanceof LayerVertex held) {
            return layer(
                    held.getLayerConf().getLayer(), graph.getLayer(name), preprocessed(held.getPreProcessor(), first));
        }
        if (vertex instanceof PreprocessorVertex held) {
            return new Ends(first, preprocessed(held.getPreProcessor(), first));
        }
        if (vertex instanceof MergeVertex merge) {
            int axis = merge.getMergeAxis();
            Value merged = Value.concat(axis, sources.stream().map(Flow::value).toList());
            INDArray[] examples = sources.stream().map(Flow::example).toArray(INDArray[]::new);
            return new Ends(first, new Flow(merged, Nd4j.concat(axis, examples)));
        }
        if (vertex instanceof ScaleVertex scale) {
            double factor = scale.getScaleFactor();
            return new Ends(
                    first, new Flow(first.value().times(factor), first.example().mul(factor)));
        }
        throw new UnsupportedPart(vertex);
    }

    private Flow outputOf(ComputationGraph graph, String name) {
        if (graph.getConfiguration().getNetworkInputs().contains(name)) {
            return input;
        }
        Flow output = vertices.get(name);
        if (output == null) {
            output = vertex(graph, name).output();
            vertices.put(name, output);
        }
        return output;
    }

    private static Ends layer(Layer conf, org.deeplearning4j.nn.api.Layer runtime, Flow below) {
        Value value =
                Layers.export(conf, runtime, below.value(), below.example().shape());
        INDArray example = runtime.activate(below.example(), false, LayerWorkspaceMgr.noWorkspaces());
        return new Ends(below, new Flow(value, example));
    }

    private Flow preprocessed(@Nullable InputPreProcessor conf, Flow below) {
        return conf == null
                ? below
                : new Flow(
                        StockLayers.reshaped(
                                conf, below.value(), below.example().shape(), input.value()),
                        conf.preProcess(below.example(), 1, LayerWorkspaceMgr.noWorkspaces()));
    }
}
