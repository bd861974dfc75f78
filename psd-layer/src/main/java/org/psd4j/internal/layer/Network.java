package org.psd4j.internal.layer;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What pretraining needs of a {@code MultiLayerNetwork} and of a {@code ComputationGraph} alike. */
public interface Network {

    /** DL4J's counts of iterations and epochs, which drive schedules and listeners. */
    record Counters(int iterations, int epochs) {}

    /** Wraps either kind, initialising it if need be. */
    static Network of(Model model) {
        if (model instanceof MultiLayerNetwork list) {
            return new ListNetwork(list);
        }
        if (model instanceof ComputationGraph graph) {
            return new GraphNetwork(graph);
        }
        throw new IllegalArgumentException("Expected a MultiLayerNetwork or a ComputationGraph, but got "
                + model.getClass().getName() + ".");
    }

    /** Makes a network of the given kind from its {@link #configuration}, around these parameters. */
    static Network restore(boolean graph, String configuration, INDArray parameters) {
        if (graph) {
            ComputationGraph model = new ComputationGraph(ComputationGraphConfiguration.fromJson(configuration));
            model.init(parameters, false);
            return new GraphNetwork(model);
        }
        MultiLayerNetwork model = new MultiLayerNetwork(MultiLayerConfiguration.fromJson(configuration));
        model.init(parameters, false);
        return new ListNetwork(model);
    }

    Model model();

    /** DL4J's JSON. */
    String configuration();

    /** Every layer, each after all that feed it. */
    List<Layer> layers();

    /** The layer with DL4J's index, as {@code getLayer(int)} counts. */
    Layer layer(int index);

    default Layer layer(String name) {
        List<String> names = layers().stream().map(Network::nameOf).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException("The network has no layer \"%s\"; it has %s.".formatted(name, names));
        }
        return layers().get(names.indexOf(name));
    }

    static String nameOf(Layer layer) {
        return layer.conf().getLayer().getLayerName();
    }

    /** Whether other layers or vertices run before this one gets its input. */
    boolean isUpper(Layer layer);

    /** Returns a network with the same parameter array and state of its own, for another thread. */
    Network sharingParameters();

    /** Returns the network's first output, as in inference. */
    INDArray output(INDArray input);

    /** Returns the layer that gives the first output, if it is an output layer. */
    Optional<Layer> head();

    /** Feeds a batch forward, as in inference, and returns what the layer would receive. */
    INDArray inputOf(Layer layer, INDArray[] features);

    /** What a layer receives, with the mask that the layers below have made of the batch's. */
    record Input(INDArray values, @Nullable INDArray mask) {}

    /** The same for a batch with feature masks, one for each input. */
    Input inputOf(Layer layer, INDArray[] features, INDArray[] masks);

    /**
     * Feeds the named layers' outputs on through the network, and returns what any output layer would receive.
     * No layer may feed another of them. Paths beside theirs start from the network's {@code input}.
     */
    INDArray featuresFrom(Map<String, INDArray> outputs, INDArray input);

    /** Returns whether the upper layer's input depends on the lower layer's output. */
    boolean feeds(Layer lower, Layer upper);

    /** Returns what reshapes a layer's input, if anything does. */
    @Nullable
    InputPreProcessor preProcessorOf(Layer layer);

    Collection<TrainingListener> listeners();

    Counters counters();

    void setCounters(Counters counters);

    /** Sets what DL4J's listeners read: the score, and an input whose first dimension is the batch size. */
    void present(INDArray input, double score);

    /** What comes before the underscore in the keys of this layer's parameters. */
    String prefixOf(Layer layer);

    /** Sets the last update, which DL4J's listeners read as the gradient, and returns the one before. */
    default @Nullable Gradient swapGradient(@Nullable Gradient update) {
        Gradient before = model().gradient();
        try {
            FieldUtils.writeField(model(), "gradient", update, true); // neither kind of network has a setter
        } catch (IllegalAccessException e) {
            throw new LinkageError("This version of DL4J hides its networks' gradients.", e);
        }
        return before;
    }

    /** The layer with this index among {@code layers}, or an error that says how many there are. */
    static Layer at(Layer[] layers, int index) {
        if (index < 0 || index >= layers.length) {
            throw new IllegalArgumentException(
                    "The network has no layer %d; its layers are 0 to %d.".formatted(index, layers.length - 1));
        }
        return layers[index];
    }

    /** Applies a preprocessor, if there is one. */
    static INDArray preprocess(@Nullable InputPreProcessor preprocessor, INDArray input, INDArray features) {
        return preprocessor == null
                ? input
                : preprocessor.preProcess(input, (int) features.size(0), LayerWorkspaceMgr.noWorkspaces());
    }
}
