package org.psd4j.internal.layer;

import org.deeplearning4j.nn.api.layers.IOutputLayer;
import java.util.Optional;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.graph.vertex.GraphVertex;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.optimize.api.TrainingListener;

/** A {@code ComputationGraph}. */
record GraphNetwork(ComputationGraph model) implements Network {

    GraphNetwork {
        model.init();
    }

    @Override
    public Network sharingParameters() {
        ComputationGraph copy = new ComputationGraph(model.getConfiguration().clone());
        copy.init(model.params(), false);
        return new GraphNetwork(copy);
    }

    @Override
    public INDArray output(INDArray input) {
        return model.output(input)[0];
    }

    @Override
    public Optional<Layer> head() {
        GraphVertex last = model.getVertex(model.getConfiguration().getNetworkOutputs().get(0));
        return Optional.ofNullable(last.getLayer()).filter(IOutputLayer.class::isInstance);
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
        List<String> inputs = model.getConfiguration().getNetworkInputs();
        if (features.length != inputs.size()) {
            throw new IllegalArgumentException(
                    "The graph has the inputs %s, but the data has %d.".formatted(inputs, features.length));
        }
        String source = sourceOf(layer);
        INDArray below = isUpper(layer) ? model.output(List.of(source), false, features, null)[0] : features[inputs.indexOf(source)];
        LayerVertex vertex = (LayerVertex) Objects.requireNonNull(model.getConfiguration().getVertices().get(Network.nameOf(layer)));
        return Network.preprocess(vertex.getPreProcessor(), below, features[0]);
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

    /** A layer has one source: DL4J puts a merge vertex before any that is given several. */
    private String sourceOf(Layer layer) {
        int source = model.getVertex(Network.nameOf(layer)).getInputVertices()[0].getVertexIndex();
        return model.getVertices()[source].getVertexName();
    }
}
