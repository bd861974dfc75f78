package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.layers.IOutputLayer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.graph.vertex.GraphVertex;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.Input;
import org.psd4j.spi.Graphs;

/** Gives pretraining and models access to a {@code ComputationGraph}. */
record GraphNetwork(ComputationGraph model) implements Network {

    GraphNetwork {
        model.init();
    }

    @Override
    public String configuration() {
        return model.getConfiguration().toJson();
    }

    @Override
    public Network sharingParameters() {
        ComputationGraph copy = new ComputationGraph(Graphs.copy(model.getConfiguration()));
        copy.init(model.params(), false);
        return new GraphNetwork(copy);
    }

    @Override
    public INDArray output(INDArray input) {
        return model.output(input)[0];
    }

    @Override
    public Optional<Layer> head() {
        return Optional.ofNullable(last().getLayer()).filter(IOutputLayer.class::isInstance);
    }

    @Override
    public List<Layer> layers() {
        return Arrays.stream(model.topologicalSortOrder())
                .mapToObj(index -> model.getVertices()[index])
                .filter(GraphVertex::hasLayer)
                .map(GraphVertex::getLayer)
                .toList();
    }

    @Override
    public Layer layer(int index) {
        return Network.at(model.getLayers(), index);
    }

    @Override
    public boolean isUpper(Layer layer) {
        return !model.getConfiguration().getNetworkInputs().contains(sourceOf(layer));
    }

    @Override
    public INDArray inputOf(Layer layer, INDArray[] features) {
        return inputOf(layer, features, byName(features));
    }

    /** Returns the graph's inputs by name. */
    private Map<String, INDArray> byName(INDArray[] features) {
        List<String> inputs = model.getConfiguration().getNetworkInputs();
        if (features.length != inputs.size()) {
            throw new IllegalArgumentException(
                    "The graph has the inputs %s, but the data has %d.".formatted(inputs, features.length));
        }
        Map<String, INDArray> known = new HashMap<>();
        IntStream.range(0, features.length).forEach(input -> known.put(inputs.get(input), features[input]));
        model.setInputs(features); // preprocessors ask the graph for its batch size
        return known;
    }

    private INDArray inputOf(Layer layer, INDArray[] features, Map<String, INDArray> known) {
        INDArray below = outputOf(model.getVertex(sourceOf(layer)), known);
        LayerVertex vertex = vertexOf(layer);
        return Wrappers.innermostInput(
                vertex.getLayerConf().getLayer(), Network.preprocess(vertex.getPreProcessor(), below, features[0]));
    }

    @Override
    public Input inputOf(Layer layer, INDArray[] features, INDArray[] masks) {
        try {
            model.setLayerMaskArrays(masks, null);
            return new Input(inputOf(layer, features), layer.getMaskArray());
        } finally {
            model.clearLayerMaskArrays();
        }
    }

    @Override
    public String prefixOf(Layer layer) {
        return Network.nameOf(layer);
    }

    @Override
    public INDArray featuresFrom(Map<String, INDArray> outputs, INDArray input) {
        INDArray[] features = {input};
        Map<String, INDArray> known = byName(features);
        known.putAll(outputs);
        return head().map(head -> inputOf(head, features, known)).orElseGet(() -> outputOf(last(), known));
    }

    @Override
    public boolean feeds(Layer lower, Layer upper) {
        return feeds(Network.nameOf(lower), Network.nameOf(upper));
    }

    private boolean feeds(String lower, String upper) {
        return model.getConfiguration().getVertexInputs().getOrDefault(upper, List.of()).stream()
                .anyMatch(source -> source.equals(lower) || feeds(lower, source));
    }

    @Override
    public @Nullable InputPreProcessor preProcessorOf(Layer layer) {
        return vertexOf(layer).getPreProcessor();
    }

    private LayerVertex vertexOf(Layer layer) {
        return (LayerVertex)
                Objects.requireNonNull(model.getConfiguration().getVertices().get(Network.nameOf(layer)));
    }

    private GraphVertex last() {
        return model.getVertex(model.getConfiguration().getNetworkOutputs().get(0));
    }

    @Override
    public Collection<TrainingListener> listeners() {
        return model.getListeners();
    }

    @Override
    public Counters counters() {
        return new Counters(model.getIterationCount(), model.getEpochCount());
    }

    @Override
    public void setCounters(Counters counters) {
        model.getConfiguration().setIterationCount(counters.iterations());
        model.getConfiguration().setEpochCount(counters.epochs());
    }

    @Override
    public void present(INDArray input, double score) {
        model.setInputs(Collections.nCopies(model.getNumInputArrays(), input).toArray(INDArray[]::new));
        model.setScore(score);
    }

    /** Runs only what a vertex depends on. DL4J's own pass to an inner vertex leaves a workspace open, and throws. */
    private INDArray outputOf(GraphVertex vertex, Map<String, INDArray> known) {
        INDArray output = known.get(vertex.getVertexName());
        if (output == null) {
            for (int input = 0; input < vertex.getNumInputArrays(); input++) {
                GraphVertex source = model.getVertices()[vertex.getInputVertices()[input].getVertexIndex()];
                // Some of DL4J's layers work in place, and would overwrite what the caller or another vertex reads.
                boolean shared = source.isInputVertex() || source.getOutputVertices().length > 1;
                boolean readsOnly = vertex.getLayer() instanceof PsdRuntime;
                INDArray values = outputOf(source, known);
                vertex.setInput(input, shared && !readsOnly ? values.dup() : values, LayerWorkspaceMgr.noWorkspaces());
            }
            output = vertex.doForward(false, LayerWorkspaceMgr.noWorkspaces());
            known.put(vertex.getVertexName(), output);
        }
        return output;
    }

    /** A layer has one source: DL4J puts a merge vertex before any that is given several. */
    private String sourceOf(Layer layer) {
        int source =
                model.getVertex(Network.nameOf(layer)).getInputVertices()[0].getVertexIndex();
        return model.getVertices()[source].getVertexName();
    }
}
