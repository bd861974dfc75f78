package org.psd4j.zoo.job;

import java.util.Objects;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.PsdLayer;
import org.psd4j.model.LinearClassifier;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.internal.NetworkLayers;
import org.psd4j.zoo.internal.Stacks;

/**
 * A dense model whose classifier reads the raw input. The input goes round the PSD layer and is put after its outputs,
 * which get weights of zero. The layer stays, so that the model still encodes, scores and exports as any dense one
 * does.
 */
final class RawBypass {
    private static final String INPUT = "input";
    private static final String FLAT = "flat-input";
    private static final String JOINED = "features-and-input";
    private static final String HEAD = "classifier";

    private RawBypass() {}

    /** Whether the network is one dense PSD layer, with or without a classifier. */
    static boolean suits(PsdModel model) {
        return model.canReconstruct()
                && model.network() instanceof MultiLayerNetwork list
                && list.getnLayers() == (model.classNames().isEmpty() ? 1 : 2)
                && list.getLayer(0).conf().getLayer() instanceof PsdLayer;
    }

    static ComputationGraph around(MultiLayerNetwork features, int[] shape, LinearClassifier.Fit fit) {
        PsdLayer stage = (PsdLayer) features.getLayer(0).conf().getLayer().clone();
        String name = Objects.requireNonNullElse(stage.getLayerName(), "stage1");
        OutputLayer head = fit.layer();
        InputPreProcessor flatten = head.getPreProcessorForInputType(Stacks.inputType(shape));
        head.setNIn(stage.getNOut() + stage.getNIn());
        ComputationGraphConfiguration.GraphBuilder layers = new NeuralNetConfiguration.Builder()
                .seed(features.getLayer(0).conf().getSeed())
                .graphBuilder()
                .addInputs(INPUT)
                .addLayer(name, stage, flatten, INPUT);
        if (flatten != null) {
            layers.addVertex(FLAT, new PreprocessorVertex(flatten.clone()), INPUT);
        }
        ComputationGraph graph =
                new ComputationGraph(layers.addVertex(JOINED, new MergeVertex(), name, flatten == null ? INPUT : FLAT)
                        .addLayer(HEAD, head, JOINED)
                        .setOutputs(HEAD)
                        .build());
        graph.init();
        graph.getLayer(name).setParams(features.getLayer(0).params());

        MultiLayerNetwork alone = Stacks.of(0, new int[] {(int) stage.getNIn()}, fit.layer());
        fit.copyTo(alone.getOutputLayer());
        graph.getLayer(HEAD)
                .getParam("W")
                .assign(0)
                .get(NDArrayIndex.interval(stage.getNOut(), head.getNIn()), NDArrayIndex.all())
                .assign(alone.getParam("0_W"));
        graph.getLayer(HEAD).getParam("b").assign(alone.getParam("0_b"));
        return graph;
    }

    static boolean isIn(PsdModel model) {
        return model.network() instanceof ComputationGraph graph && graph.getVertex(JOINED) != null;
    }

    /** Returns a model's network or, if that has a bypass, its PSD layer alone. */
    static Model removedFrom(PsdModel model) {
        if (!isIn(model)) {
            return model.network();
        }
        var stage = NetworkLayers.layersOf(model.network()).get(0);
        MultiLayerNetwork list = Stacks.of(
                stage.conf().getSeed(),
                model.preprocessing().shape(),
                stage.conf().getLayer());
        list.setParams(stage.params());
        return list;
    }
}
