package org.psd4j.zoo;

import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.BasePsdLayer;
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
        for (Layer wrapped : NetworkLayers.layersOf(network)) {
            Layer layer = NetworkLayers.unwrapped(wrapped);
            if (layer.conf().getLayer() instanceof BasePsdLayer) {
                randomize(layer, random);
            }
        }
        return network;
    }

    private static void randomize(Layer layer, Random random) {
        INDArray stored = layer.getParam("W");
        INDArray drawn = rows(Nd4j.createFromArray(DoubleStream.generate(random::nextGaussian)
                        .limit(stored.length())
                        .toArray())
                .reshape(stored.shape()));
        INDArray learnt = rows(stored);
        INDArray atoms = drawn.divColumnVector(drawn.norm2(true, 1));
        INDArray bias = Nd4j.zeros(DataType.DOUBLE, drawn.rows());
        INDArray filters;
        if (layer.paramTable().containsKey("whitening")) {
            // The layer stores its weights with the whitening folded in.
            INDArray colouring = matrix(layer, "colouring", drawn.columns());
            filters =
                    drawn.mul(rootMeanSquare(learnt.mmul(colouring))).mmul(matrix(layer, "whitening", drawn.columns()));
            atoms = atoms.mmul(colouring);
            bias = filters.mmul(matrix(layer, "inputMean", 1)).negi();
        } else {
            filters = drawn.mul(rootMeanSquare(learnt));
        }
        assignRows(stored, filters);
        assignRows(layer.getParam("dictionary"), atoms);
        assign(layer.getParam("b"), bias);
        Map<String, INDArray> parameters = layer.paramTable();
        for (String key : new String[] {"gain", "pretrainedGain", "roundGain", "threshold"}) {
            if (parameters.containsKey(key)) {
                INDArray byRound = matrix(layer, key, drawn.rows());
                INDArray means = Transforms.abs(byRound).mean(true, 1);
                assign(Objects.requireNonNull(parameters.get(key)), means.broadcast(byRound.shape()));
            }
        }
    }

    /** A dense layer stores its units as columns, and a convolutional one along the first axis. */
    private static INDArray rows(INDArray bank) {
        INDArray values = bank.castTo(DataType.DOUBLE);
        return bank.rank() == 2 ? values.transpose().dup('c') : values.dup('c').reshape(bank.size(0), -1);
    }

    private static void assignRows(INDArray bank, INDArray rows) {
        assign(bank, bank.rank() == 2 ? rows.transpose() : rows);
    }

    private static void assign(INDArray parameter, INDArray values) {
        parameter.assign(values.dup('c').castTo(parameter.dataType()).reshape('c', parameter.shape()));
    }

    private static INDArray matrix(Layer layer, String key, int columns) {
        return layer.getParam(key).castTo(DataType.DOUBLE).reshape('c', -1, columns);
    }

    private static double rootMeanSquare(INDArray values) {
        return values.norm2Number().doubleValue() / Math.sqrt((double) values.length());
    }
}
