package org.psd4j.zoo.internal.onnx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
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

/** Exports a list or a graph of layers, from its input to its first output. */
final class Network {
    private final Flow input;
    private final Map<String, Flow> vertices = new HashMap<>();
    private final Flow output;
    private Flow lastInput;

    /** A value in the ONNX graph, and DL4J's array at the same place for one sample, from which its shape is read. */
    record Flow(Value value, INDArray example) {}

    /** Adds the network to its input's graph, or throws {@code IllegalArgumentException} to name what it cannot. */
    Network(Model model, Flow input) {
        this.input = input;
        lastInput = input;
        output = model instanceof ComputationGraph graph ? graph(graph) : list((MultiLayerNetwork) model);
    }

    Flow output() {
        return output;
    }

    /** Returns what the last layer takes, which for a classifier is the features. */
    Flow lastInput() {
        return lastInput;
    }

    private Flow graph(ComputationGraph graph) {
        List<String> inputs = graph.getConfiguration().getNetworkInputs();
        if (inputs.size() != 1) {
            throw new IllegalArgumentException("ONNX export needs a graph with one input, but got " + inputs + ".");
        }
        vertices.put(inputs.get(0), input);
        return outputOf(graph, graph.getConfiguration().getNetworkOutputs().get(0));
    }

    private Flow list(MultiLayerNetwork list) {
        MultiLayerConfiguration conf = list.getLayerWiseConfigurations();
        Flow flow = input;
        for (int i = 0; i < list.getnLayers(); i++) {
            var layer = conf.getConf(i).getLayer();
            try {
                flow = layer(layer, list.getLayer(i), preprocessed(conf.getInputPreProcess(i), flow));
            } catch (UnsupportedPart part) {
                throw part.at(Objects.requireNonNullElse(layer.getLayerName(), "layer" + i));
            }
        }
        return flow;
    }

    private Flow outputOf(ComputationGraph graph, String name) {
        Flow flow = vertices.get(name);
        if (flow == null) {
            ComputationGraphConfiguration conf = graph.getConfiguration();
            List<Flow> sources = Objects.requireNonNull(conf.getVertexInputs().get(name)).stream()
                    .map(source -> outputOf(graph, source))
                    .toList();
            try {
                flow = vertex(
                        graph, name, Objects.requireNonNull(conf.getVertices().get(name)), sources);
            } catch (UnsupportedPart part) {
                throw part.at(name);
            }
            vertices.put(name, flow);
        }
        return flow;
    }

    private Flow vertex(ComputationGraph graph, String name, GraphVertex vertex, List<Flow> sources) {
        Flow first = sources.get(0);
        List<Value> values = sources.stream().map(Flow::value).toList();
        if (vertex instanceof FrozenVertex frozen) {
            return vertex(graph, name, frozen.getUnderlying(), sources);
        } else if (vertex instanceof LayerVertex held) {
            return layer(
                    held.getLayerConf().getLayer(), graph.getLayer(name), preprocessed(held.getPreProcessor(), first));
        } else if (vertex instanceof PreprocessorVertex held) {
            return preprocessed(held.getPreProcessor(), first);
        } else if (vertex instanceof MergeVertex merge) {
            INDArray[] examples = sources.stream().map(Flow::example).toArray(INDArray[]::new);
            return new Flow(Value.concat(merge.getMergeAxis(), values), Nd4j.concat(merge.getMergeAxis(), examples));
        } else if (vertex instanceof ScaleVertex scale) {
            return new Flow(first.value().times(scale.getScaleFactor()), first.example());
        } else if (vertex instanceof ElementWiseVertex each && each.getOp() == ElementWiseVertex.Op.Add) {
            return new Flow(values.stream().reduce(Value::plus).orElseThrow(), first.example());
        }
        throw new UnsupportedPart(vertex);
    }

    private Flow layer(Layer conf, org.deeplearning4j.nn.api.Layer runtime, Flow below) {
        lastInput = below;
        Value value =
                Layers.export(conf, runtime, below.value(), below.example().shape());
        return new Flow(value, runtime.activate(below.example(), false, LayerWorkspaceMgr.noWorkspaces()));
    }

    private Flow preprocessed(@Nullable InputPreProcessor conf, Flow below) {
        if (conf == null) {
            return below;
        }
        Value value = StockLayers.reshaped(conf, below.value(), below.example().shape(), input.value());
        return new Flow(value, conf.preProcess(below.example(), 1, LayerWorkspaceMgr.noWorkspaces()));
    }
}
