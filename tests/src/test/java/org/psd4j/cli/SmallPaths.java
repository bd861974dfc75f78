package org.psd4j.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.PyramidPoolingLayer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;

/**
 * The kinds of layer and vertex in {@code small-colour} and {@code multi-path}, with a few units each. The real
 * architectures' whitening matrices would make fixtures of 5 MB.
 */
final class SmallPaths {
    private static final int SIDE = 32;

    private SmallPaths() {}

    /** Pretrains both on the folder's {@code images}, and saves them as {@code list.zip} and {@code graph.zip}. */
    static void save(Path data) throws IOException {
        MultiLayerNetwork list = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(
                        whitened(3)
                                .nonNegative(true)
                                .pooling(Pooling.average(4).stride(2))
                                .build(),
                        new PowerNormalizationLayer(),
                        whitened(2)
                                .whiteningFloor(2)
                                .maxIterations(5)
                                .nonNegative(true)
                                .build(),
                        PyramidPoolingLayer.max(1, 2),
                        new PowerNormalizationLayer(),
                        new LengthNormalizationLayer())
                .setInputType(InputType.convolutional(SIDE, SIDE, 3))
                .build());
        ComputationGraph graph = new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(1)
                .graphBuilder()
                .addInputs("image")
                .setInputTypes(InputType.convolutional(SIDE, SIDE, 3))
                .addLayer(
                        "colour1",
                        whitened(3)
                                .stride(2)
                                .nonNegative(true)
                                .pooling(Pooling.average(2))
                                .build(),
                        "image")
                .appendLayer("colour1-root", new PowerNormalizationLayer())
                .appendLayer(
                        "colour2",
                        whitened(2).whiteningFloor(2).rectifier(Rectifier.ABS).build())
                .appendLayer("colour", PyramidPoolingLayer.max(1, 2).withUnitLevels())
                .addLayer("grey", new ChannelMeanLayer(), "image")
                .addLayer("fine1", whitened(5).rectifier(Rectifier.ABS).build(), "grey")
                .appendLayer("fine", PyramidPoolingLayer.max(1, 2).withUnitLevels())
                .addLayer("contrast", new ContrastNormalizationLayer(5), "grey")
                .appendLayer(
                        "plain1",
                        new ConvPsdLayer.Builder(5)
                                .nOut(4)
                                .rectifier(Rectifier.ABS)
                                .contrastNormalization(5)
                                .build())
                .appendLayer("plain2", PyramidPoolingLayer.max(1, 2).withUnitLevels())
                .appendVertex("plain", new ScaleVertex(1.6))
                .addVertex("paths", new MergeVertex(), "colour", "fine", "plain")
                .setOutputs("paths")
                .build());
        Samples images = new DataReader().size(SIDE, SIDE).open(data.resolve("images"));
        for (Model network : List.of(list, graph)) {
            network.init();
            PsdPretrainer.builder().sampleSize(2000).epochs(2).build().pretrain(network, images.iterator(4));
            PsdModel.builder(network, Preprocessing.none(images.shape()))
                    .build()
                    .save(data.resolve(network == list ? "list.zip" : "graph.zip"));
        }
    }

    private static ConvPsdLayer.Builder whitened(int kernel) {
        return new ConvPsdLayer.Builder(kernel)
                .nOut(6)
                .encoder(Encoder.THRESHOLD)
                .normalizePatches(true)
                .whiten(true)
                .density(0.3);
    }
}
