package org.psd4j.examples.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What the examples need of a DL4J network of either kind. */
public final class Networks {
    private Networks() {}

    /** Returns the input type for samples of [width] or [channels, height, width]. */
    public static InputType inputType(int[] shape) {
        return shape.length == 1
                ? InputType.feedForward(shape[0])
                : InputType.convolutional(shape[1], shape[2], shape[0]);
    }

    /** Returns the network's only output for a batch. */
    public static INDArray output(Model network, INDArray batch) {
        return network instanceof ComputationGraph graph
                ? graph.outputSingle(batch)
                : ((MultiLayerNetwork) network).output(batch);
    }

    /** Returns the layers in the order that data passes through them. */
    static List<Layer> layers(Model network) {
        if (!(network instanceof ComputationGraph graph)) {
            return List.of(((MultiLayerNetwork) network).getLayers());
        }
        return Arrays.stream(graph.topologicalSortOrder())
                .mapToObj(index -> graph.getVertices()[index].getLayer())
                .filter(Objects::nonNull)
                .toList();
    }
}
