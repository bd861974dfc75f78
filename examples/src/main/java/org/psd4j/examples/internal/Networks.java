package org.psd4j.examples.internal;

import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.zoo.RandomFilters;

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

    /** Returns the network's {@link RandomFilters} control. */
    public static Model withRandomFilters(Model network, long seed) {
        return network instanceof ComputationGraph graph
                ? RandomFilters.of(graph, seed)
                : RandomFilters.of((MultiLayerNetwork) network, seed);
    }
}
