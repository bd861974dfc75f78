package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdLayer;

class ImageScorerTest {
    /** Two atoms allow one to be active. They are a patch's first two pixels, in its first channel. */
    private static INDArray atoms() {
        INDArray atoms = Nd4j.zeros(2, 2, 3, 3);
        atoms.putScalar(new int[] {0, 0, 0, 0}, 1);
        return atoms.putScalar(new int[] {1, 0, 0, 1}, 1);
    }

    /** Blank but for a 3 and a 4 in one place, which the first and the second channel hold. */
    private static INDArray image() {
        INDArray image = Nd4j.zeros(1, 2, 6, 9);
        image.putScalar(new int[] {0, 0, 0, 8}, 3);
        image.putScalar(new int[] {0, 1, 0, 8}, 4);
        // The only patch that holds this corner explains it in full.
        return image.putScalar(new int[] {0, 0, 0, 0}, 100);
    }

    private static void assertFindsTheCorner(ImageScorer.Result result) {
        double expected = 5 / Math.sqrt(18);
        assertThat(result.score()).isCloseTo(expected, within(1e-4));
        assertThat(result.error()).isCloseTo(expected / Math.sqrt(4 * 7), within(1e-4));
        assertThat(result.x()).isEqualTo(7.5 / 9);
        assertThat(result.y()).isEqualTo(1.5 / 6);
        assertThat(result.errorAt(1, 0)).isEqualTo(result.score());
        assertThat(result.errorAt(0, 0)).isCloseTo(0, within(1e-3));
    }

    @ParameterizedTest
    @CsvSource({"NCHW,FLOAT", "NHWC,FLOAT", "NCHW,DOUBLE"})
    void aPatchsErrorIsWhatItsBestAtomLeaves(CNN2DFormat format, DataType type) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .dataType(type)
                .list(new ConvPsdLayer.Builder(3)
                        .nOut(2)
                        .stride(2, 2)
                        .padding(1)
                        .build())
                .setInputType(InputType.convolutional(6, 9, 2, format))
                .build());
        network.init();
        network.getParam("0_dictionary").assign(atoms());
        INDArray image = format == CNN2DFormat.NCHW ? image() : image().permute(0, 2, 3, 1);
        Preprocessing none = Preprocessing.none((int) image.size(1), (int) image.size(2), (int) image.size(3));
        assertFindsTheCorner(ImageScorer.of(PsdModel.builder(network, none).build())
                .score(image)
                .get(0));
    }

    @Test
    void aGraphIsScoredByItsFirstStage() {
        ComputationGraph graph = new ComputationGraph(new NeuralNetConfiguration.Builder()
                .graphBuilder()
                .addInputs("in")
                .addLayer("first", new ConvPsdLayer.Builder(3).nOut(2).build(), "in")
                .addLayer("left", new ConvPsdLayer.Builder(2).nOut(4).build(), "first")
                .addLayer("right", new ConvPsdLayer.Builder(2).nOut(4).build(), "first")
                .addVertex("both", new MergeVertex(), "left", "right")
                .setOutputs("both")
                .setInputTypes(InputType.convolutional(6, 9, 2))
                .build());
        graph.init();
        graph.getParam("first_dictionary").assign(atoms());
        PsdModel model = PsdModel.builder(graph, Preprocessing.none(2, 6, 9)).build();
        assertFindsTheCorner(ImageScorer.of(model).score(image()).get(0));
    }

    @Test
    void aNormalisedPatchStillCountsByItsContrast() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list(new ConvPsdLayer.Builder(3).nOut(2).normalizePatches(true).build())
                .setInputType(InputType.convolutional(6, 9, 2))
                .build());
        network.init();
        ImageScorer scorer = ImageScorer.of(
                PsdModel.builder(network, Preprocessing.none(2, 6, 9)).build());
        assertThat(scorer.score(image().mul(10)).get(0).score()
                        / scorer.score(image()).get(0).score())
                .isCloseTo(10, within(1e-3));
    }

    @Test
    void aDenseModelIsRefused() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .list(new PsdLayer.Builder().nIn(4).nOut(2).build())
                .build());
        network.init();
        PsdModel model = PsdModel.builder(network, Preprocessing.none(4)).build();
        assertThat(ImageScorer.suits(model)).isFalse();
        assertThatThrownBy(() -> ImageScorer.of(model)).hasMessageContaining("convolutional");
    }
}
