package org.psd4j.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.PretrainResult;
import org.psd4j.PsdKernels;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.internal.kernel.Vectors;

/** Seeded data and small networks for tests. */
public final class Fixtures {
    private Fixtures() {}

    public static INDArray gaussian(DataType type, long seed, long... shape) {
        Random random = new Random(seed);
        long length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        return Nd4j.createFromArray(DoubleStream.generate(random::nextGaussian)
                        .limit(length)
                        .toArray())
                .castTo(type)
                .reshape(shape);
    }

    public static INDArray gaussian(long seed, long... shape) {
        return gaussian(DataType.FLOAT, seed, shape);
    }

    public static INDArray unitColumns(DataType type, long seed, int inputs, int atoms) {
        INDArray columns = gaussian(type, seed, inputs, atoms);
        return columns.divi(columns.norm2(true, 0));
    }

    /** Samples that are each a sum of a few of the dictionary's columns. */
    public static INDArray mixtures(INDArray dictionary, int samples, int active, long seed) {
        Random random = new Random(seed);
        double[][] codes = new double[samples][dictionary.columns()];
        for (double[] code : codes) {
            random.ints(0, code.length)
                    .distinct()
                    .limit(active)
                    .forEach(atom -> code[atom] = (random.nextBoolean() ? 1 : -1) * (0.5 + random.nextDouble()));
        }
        return Nd4j.createFromArray(codes)
                .castTo(dictionary.dataType())
                .mmul(dictionary.transpose())
                .dup('c');
    }

    /** Mixtures of 3 of 20 atoms in 12 dimensions. */
    public static INDArray sparseData(int samples) {
        return mixtures(unitColumns(DataType.FLOAT, 1, 12, 20), samples, 3, 2);
    }

    public static INDArray oneHot(DataType type, int samples, int classes) {
        INDArray labels = Nd4j.zeros(type, samples, classes);
        IntStream.range(0, samples).forEach(row -> labels.putScalar(row, row % classes, 1));
        return labels;
    }

    public static List<DataSet> split(INDArray features, int batchSize) {
        return IntStream.iterate(0, from -> from < features.size(0), from -> from + batchSize)
                .mapToObj(from -> new DataSet(
                        features.get(NDArrayIndex.interval(from, Math.min(features.size(0), from + batchSize)))
                                .dup(),
                        null))
                .toList();
    }

    public static DataSetIterator batches(INDArray features, int batchSize) {
        return new ExistingDataSetIterator(split(features, batchSize));
    }

    public static NeuralNetConfiguration.Builder defaults() {
        return new NeuralNetConfiguration.Builder().seed(7);
    }

    public static MultiLayerNetwork network(InputType input, Layer... layers) {
        return network(defaults(), input, layers);
    }

    public static MultiLayerNetwork network(NeuralNetConfiguration.Builder defaults, InputType input, Layer... layers) {
        MultiLayerNetwork network =
                new MultiLayerNetwork(defaults.list(layers).setInputType(input).build());
        network.init();
        return network;
    }

    public static MultiLayerNetwork dense(int inputs, PsdLayer.Builder layer) {
        return network(InputType.feedForward(inputs), layer.build());
    }

    public static OutputLayer softmax(int classes) {
        return new OutputLayer.Builder()
                .nOut(classes)
                .activation(Activation.SOFTMAX)
                .build();
    }

    public static PretrainResult pretrain(Model network, INDArray features, int epochs) {
        return PsdPretrainer.builder().epochs(epochs).sampleSize(2000).build().pretrain(network, batches(features, 64));
    }

    /** Moves the predictors out of their initial, nearly linear range, where many mistakes would not show. */
    public static MultiLayerNetwork roughened(MultiLayerNetwork network) {
        network.paramTable().forEach((key, values) -> {
            if (key.matches(".*_(W|b|gain|threshold|roundGain|patchFloor)")) {
                values.assign(gaussian(values.dataType(), key.hashCode(), values.shape())
                        .muli(0.5));
            }
        });
        return network;
    }

    public static <T> T onPath(String kernels, Supplier<T> work) {
        System.setProperty("psd4j.kernels", kernels);
        try {
            return work.get();
        } finally {
            System.clearProperty("psd4j.kernels");
        }
    }

    public static <T> T onThreads(int threads, Supplier<T> work) {
        int before = PsdKernels.threads();
        PsdKernels.setThreads(threads);
        try {
            return work.get();
        } finally {
            PsdKernels.setThreads(before);
        }
    }

    public static double[] values(INDArray array) {
        return array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }

    /** The tolerance is relative to the largest expected magnitude, or to 1 if that is less. */
    public static void assertClose(INDArray actual, INDArray expected, double tolerance) {
        assertThat(actual.shape()).isEqualTo(expected.shape());
        assertClose(values(actual), values(expected), tolerance);
    }

    public static void assertClose(double[] actual, double[] expected, double tolerance) {
        double size = Arrays.stream(expected).map(Math::abs).reduce(1, Math::max);
        assertThat(size).isFinite();
        assertThat(actual.length).isEqualTo(expected.length);
        assertThat(Vectors.largestMagnitude(Vectors.generate(actual.length, i -> actual[i] - expected[i])))
                .as("the largest difference")
                .isLessThan(Math.nextUp(tolerance * size));
    }

    /** The subgradient conditions of ‖y − Bz‖² + λ‖z‖₁ + α‖z − F‖². */
    public static void assertOptimal(
            INDArray dictionary,
            INDArray signals,
            INDArray codes,
            double lambda,
            double alpha,
            INDArray prediction,
            double tolerance) {
        INDArray b = dictionary.castTo(DataType.DOUBLE);
        INDArray z = codes.castTo(DataType.DOUBLE);
        INDArray slope = z.mmul(b.transpose())
                .sub(signals.castTo(DataType.DOUBLE))
                .mmul(b)
                .add(z.sub(prediction.castTo(DataType.DOUBLE)).mul(alpha))
                .mul(2);
        double[] slopes = values(slope);
        double[] code = values(z);
        double worst = IntStream.range(0, code.length)
                .mapToDouble(i -> code[i] == 0
                        ? Math.abs(slopes[i]) - lambda
                        : Math.abs(slopes[i] + lambda * Math.signum(code[i])))
                .max()
                .orElseThrow();
        assertThat(worst).isLessThan(tolerance);
    }
}
