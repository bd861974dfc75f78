package org.psd4j.spi;

import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.updater.graph.ComputationGraphUpdater;

/** Copies of graphs. DL4J's {@code clone} resets every merge to axis 1, which scrambles channels-last maps. */
public final class Graphs {
    private Graphs() {}

    /** {@return a copy of the configuration} */
    public static ComputationGraphConfiguration copy(ComputationGraphConfiguration configuration) {
        ComputationGraphConfiguration copy = configuration.clone();
        configuration.getVertices().forEach((name, vertex) -> {
            if (vertex instanceof MergeVertex merge && copy.getVertices().get(name) instanceof MergeVertex copied) {
                copied.setMergeAxis(merge.getMergeAxis());
                copied.setModified(merge.isModified());
            }
        });
        return copy;
    }

    /** {@return a copy of the graph, with its own parameters and updater state} */
    public static ComputationGraph copy(ComputationGraph graph) {
        ComputationGraph copy = new ComputationGraph(copy(graph.getConfiguration()));
        copy.init(graph.params(), true);
        ComputationGraphUpdater updater = graph.getUpdater(false);
        if (updater != null && updater.getStateViewArray() != null) {
            copy.getUpdater().setStateViewArray(updater.getStateViewArray());
        }
        return copy;
    }
}
