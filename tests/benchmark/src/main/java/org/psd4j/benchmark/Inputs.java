package org.psd4j.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.PsdPretrainer;
import org.psd4j.examples.BundledData;
import org.psd4j.model.Preprocessing;
import org.psd4j.zoo.data.ImagePipeline;

/** Seeded inputs, cut from the bundled photographs so that codes are as sparse as they are in use. */
final class Inputs {
    private Inputs() {}

    /** Locally normalised crops, as [count, 1, side, side]. */
    static INDArray images(int count, int side, long seed) {
        List<INDArray> photographs;
        try {
            photographs = BundledData.photographs(ImagePipeline.grey().normalizeLocally(9));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<float[][]> planes = photographs.stream()
                .map(image -> image.reshape(image.size(2), image.size(3)).toFloatMatrix())
                .toList();
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[count * side * side];
        for (int crop = 0; crop < count; crop++) {
            float[][] plane = planes.get(crop % planes.size());
            int top = random.nextInt(plane.length - side);
            int left = random.nextInt(plane[0].length - side);
            for (int y = 0; y < side; y++) {
                System.arraycopy(plane[top + y], left, values, (crop * side + y) * side, side);
            }
        }
        return Nd4j.createFromArray(values).reshape(count, 1, side, side);
    }

    /** Rows at zero mean and unit deviation. */
    static INDArray patches(int count, int side, long seed) {
        return Preprocessing.perSample(side * side)
                .apply(images(count, side, seed).reshape(count, -1));
    }

    static List<DataSet> batches(INDArray samples, int size) {
        return IntStream.iterate(0, from -> from < samples.size(0), from -> from + size)
                .mapToObj(from -> new DataSet(
                        samples.get(NDArrayIndex.interval(from, from + size)).dup(), null))
                .toList();
    }

    /** A network of one layer that has had a short training on these samples. */
    static MultiLayerNetwork trained(Layer layer, INDArray samples, int batchSize) {
        MultiLayerNetwork network = untrained(layer, samples);
        PsdPretrainer.builder()
                .epochs(1)
                .sampleSize(12_800)
                .build()
                .pretrain(network, new ExistingDataSetIterator(batches(samples, batchSize)));
        return network;
    }

    static MultiLayerNetwork untrained(Layer layer, INDArray samples) {
        InputType input = samples.rank() == 2
                ? InputType.feedForward(samples.size(1))
                : InputType.convolutional(samples.size(2), samples.size(3), samples.size(1));
        return network(new NeuralNetConfiguration.Builder(), input, layer);
    }

    static MultiLayerNetwork network(NeuralNetConfiguration.Builder defaults, InputType input, Layer... layers) {
        MultiLayerNetwork network = new MultiLayerNetwork(
                defaults.seed(1).list(layers).setInputType(input).build());
        network.init();
        return network;
    }

    /** The input beside a network's parameters, under DL4J's names such as 0_W. */
    static Map<String, INDArray> withParameters(INDArray input, MultiLayerNetwork network) {
        Map<String, INDArray> arrays = new HashMap<>(network.paramTable());
        arrays.put("input", input);
        return arrays;
    }
}
