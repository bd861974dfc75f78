package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.assertOptimal;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.onPath;
import static org.psd4j.testing.Fixtures.roughened;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.values;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.SparseSolver;

class PsdCoderTest {

    @ParameterizedTest
    @CsvSource({"FLOAT,20,1,1e-4", "FLOAT,30,0.05,1e-4", "DOUBLE,20,1,1e-9"})
    void codesMeetTheOptimalityConditions(DataType type, int units, double alpha, double tolerance) {
        MultiLayerNetwork network = roughened(network(
                defaults().dataType(type),
                InputType.feedForward(12),
                new PsdLayer.Builder().nOut(units).lambda(0.4).alpha(alpha).build()));
        PsdCoder coder = PsdCoder.of(network, "layer0");
        INDArray y = Nd4j.vstack(sparseData(40), Nd4j.zeros(1, 12));
        assertOptimal(coder.dictionary(), y, coder.optimalCodes(y), 0.4, alpha, network.output(y), tolerance);
        assertOptimal(coder.dictionary(), y, coder.exactCodes(y), 0.4, 0, network.output(y), tolerance);
        assertClose(
                coder.reconstruct(network.output(y)),
                network.output(y).mmul(network.getParam("0_dictionary").transpose()),
                1e-5);
    }

    @ParameterizedTest
    @EnumSource(CNN2DFormat.class)
    void imagesAreCodedPatchByPatchWithAnySolver(CNN2DFormat format) {
        MultiLayerNetwork network = roughened(network(
                InputType.convolutional(5, 6, 2, format),
                new ConvPsdLayer.Builder(2, 3)
                        .nOut(16)
                        .lambda(0.3)
                        .removePatchMean(true)
                        .rectifier(Rectifier.SPLIT)
                        .pooling(Pooling.max(2))
                        .build()));
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray image = gaussian(1, 1, 2, 5, 6);
        INDArray input = format == CNN2DFormat.NCHW ? image : image.permute(0, 2, 3, 1);
        INDArray patch = image.get(
                        NDArrayIndex.all(),
                        NDArrayIndex.all(),
                        NDArrayIndex.interval(2, 4),
                        NDArrayIndex.interval(1, 4))
                .dup('c')
                .reshape(1, 12);
        UnaryOperator<INDArray> atPatch = maps -> (format == CNN2DFormat.NCHW ? maps.permute(0, 2, 3, 1) : maps)
                .get(NDArrayIndex.all(), NDArrayIndex.point(2), NDArrayIndex.point(1));
        INDArray centred = patch.sub(patch.meanNumber());
        INDArray prediction = coder.predictCodes(patch);
        assertClose(atPatch.apply(coder.predictCodes(input)), prediction, 1e-5);
        assertOptimal(coder.dictionary(), centred, atPatch.apply(coder.optimalCodes(input)), 0.3, 1, prediction, 1e-4);
        assertOptimal(
                coder.dictionary(),
                centred,
                atPatch.apply(coder.exactCodes(input, SparseSolver.featureSign())),
                0.3,
                0,
                prediction,
                1e-4);
    }

    @Test
    void overlappingPatchesAverageBackToTheImage() {
        PsdCoder coder = PsdCoder.of(
                network(
                        InputType.convolutional(6, 5, 1),
                        new ConvPsdLayer.Builder(2, 2).nOut(8).lambda(1e-5).build()),
                0);
        INDArray images = gaussian(1, 2, 1, 6, 5);
        assertClose(coder.reconstruct(coder.exactCodes(images, SparseSolver.featureSign())), images, 1e-4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"vector", "nd4j"})
    void aCoderIsASnapshotThatManyThreadsCanShare(String path) {
        MultiLayerNetwork network =
                roughened(dense(12, new PsdLayer.Builder().nOut(20).lambda(0.4)));
        PsdCoder coder = onPath(path, () -> PsdCoder.of(network, 0));
        INDArray y = sparseData(70);
        double[] expected = values(coder.optimalCodes(y));
        network.params().assign(0);
        coder.dictionary().assign(0);
        assertThat(IntStream.range(0, 6)
                        .parallel()
                        .mapToObj(call -> values(coder.optimalCodes(y)))
                        .toList())
                .containsOnly(expected);
    }

    @Test
    void clonesShareDaemonWorkers() {
        MultiLayerNetwork network = dense(12, new PsdLayer.Builder().nOut(20));
        INDArray y = sparseData(4000);
        int threads = PsdKernels.threads();
        PsdKernels.setThreads(3);
        try {
            List<Thread> before = workers();
            IntStream.range(0, 8).forEach(copy -> network.clone().output(y));
            assertThat(workers())
                    .hasSizeGreaterThan(1)
                    .containsExactlyInAnyOrderElementsOf(before)
                    .allMatch(Thread::isDaemon);
        } finally {
            PsdKernels.setThreads(threads);
        }
    }

    private static List<Thread> workers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("psd4j"))
                .toList();
    }

    @Test
    void wrongLayersAndShapesAreNamed() {
        MultiLayerNetwork network = network(
                InputType.feedForward(12), new PsdLayer.Builder().nOut(20).build(), softmax(2));
        assertThatThrownBy(() -> PsdCoder.of(network, 1)).hasMessageContaining("not a PSD layer");
        assertThatThrownBy(() -> PsdCoder.of(network, "stage")).hasMessageContaining("[layer0, layer1]");
        assertThatThrownBy(() -> PsdCoder.of(network, 0).reconstruct(Nd4j.zeros(3, 12)))
                .hasMessageContainingAll("[batch, 20]", "[3, 12]");
    }
}
