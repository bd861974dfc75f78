package org.psd4j.zoo;

import java.util.Random;
import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.PsdLayer;
import org.psd4j.PsdWeights;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Graphs;
import org.psd4j.zoo.internal.NetworkLayers;

/**
 * The control for any accuracy: the same network with Gaussian filters and no biases in every PSD layer. All units get
 * the mean length, gain and threshold of the learnt ones, so that the control works its nonlinearity as hard; a newly
 * initialised layer would be a weaker one. Each atom points along its filter. A layer that whitens still does, and its
 * filters are random in the whitened space. Other layers are left alone, so fit a new classifier.
 */
public final class RandomFilters {
    private RandomFilters() {}

    /** {@return a copy of a trained network, with random filters} */
    public static MultiLayerNetwork of(MultiLayerNetwork trained, long seed) {
        return randomized(trained.clone(), seed);
    }

    /** {@return a copy of a trained graph, with random filters} */
    public static ComputationGraph of(ComputationGraph trained, long seed) {
        return randomized(Graphs.copy(trained), seed);
    }

    /** {@return a model with the same preprocessing, whose features come from random filters} */
    public static PsdModel of(PsdModel trained, long seed) {
        return PsdModel.builder(randomized(trained.network(), seed), trained.preprocessing())
                .build();
    }

    private static <T extends Model> T randomized(T network, long seed) {
        Random random = new Random(seed);
        NetworkLayers.layersOf(network)
                .forEach(layer -> PsdWeights.of(layer).ifPresent(weights -> randomize(weights, random)));
        return network;
    }

    private static void randomize(PsdWeights weights, Random random) {
        INDArray learnt = weights.filters().castTo(DataType.DOUBLE);
        INDArray draws = Nd4j.createFromArray(DoubleStream.generate(random::nextGaussian)
                .limit(learnt.length())
                .toArray());
        // The draws fill the array in DL4J's shape, which for a dense layer is [inputs, units].
        INDArray drawn = weights.settings() instanceof PsdLayer
                ? draws.reshape(-1, learnt.rows()).transpose().dup('c')
                : draws.reshape(learnt.shape());
        INDArray atoms = drawn.divColumnVector(drawn.norm2(true, 1));
        if (weights.settings().isWhiten()) {
            INDArray colouring = weights.colouring().castTo(DataType.DOUBLE);
            INDArray filters = drawn.mul(rootMeanSquare(learnt.mmul(colouring)))
                    .mmul(weights.whitening().castTo(DataType.DOUBLE));
            weights.filters().assign(filters);
            weights.atoms().assign(atoms.mmul(colouring));
            weights.bias()
                    .assign(weights.inputMean()
                            .castTo(DataType.DOUBLE)
                            .mmul(filters.transpose())
                            .negi());
        } else {
            weights.filters().assign(drawn.mul(rootMeanSquare(learnt)));
            weights.atoms().assign(atoms);
            weights.bias().assign(0);
        }
        weights.unitScales()
                .forEach(scales -> scales.assign(Transforms.abs(scales.castTo(DataType.DOUBLE))
                        .mean(true, 1)
                        .broadcast(scales.shape())));
    }

    private static double rootMeanSquare(INDArray values) {
        return values.norm2Number().doubleValue() / Math.sqrt((double) values.length());
    }
}
