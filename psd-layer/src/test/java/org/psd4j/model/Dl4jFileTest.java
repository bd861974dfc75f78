package org.psd4j.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.PsdLayer;

class Dl4jFileTest {
    static Stream<Arguments> normalizers() {
        return Stream.of(new long[] {4}, new long[] {3, 5}, new long[] {3, 2, 4})
                .flatMap(shape -> Stream.of(
                                new NormalizerStandardize(),
                                new NormalizerMinMaxScaler(-1, 2),
                                new ImagePreProcessingScaler())
                        .map(normalizer -> Arguments.of(normalizer, shape)));
    }

    private static INDArray samples(long... shape) {
        INDArray values =
                Nd4j.randn(1, ArrayUtils.insert(0, shape, 20L)).muli(30).addi(100);
        values.get(NDArrayIndex.all(), NDArrayIndex.point(1)).muli(7);
        return values;
    }

    @ParameterizedTest
    @MethodSource("normalizers")
    void aPreprocessingDoesWhatTheNormalizerDoes(DataNormalization normalizer, long[] shape) {
        INDArray raw = samples(shape);
        normalizer.fit(new DataSet(raw, null));
        INDArray expected = raw.dup();
        normalizer.transform(expected);
        Preprocessing converted = Preprocessing.of(
                normalizer, Arrays.stream(shape).mapToInt(Math::toIntExact).toArray());
        assertThat(converted.apply(raw).sub(expected).amaxNumber().doubleValue())
                .isLessThan(1e-5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aModelSerializersFileTakesRawSamples(boolean graph, @TempDir Path folder) throws IOException {
        MultiLayerNetwork list = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(
                        new PsdLayer.Builder().nIn(4).nOut(6).build(),
                        new OutputLayer.Builder()
                                .nIn(6)
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build())
                .build());
        list.init();
        INDArray raw = samples(4);
        NormalizerStandardize normalizer = new NormalizerStandardize();
        normalizer.fit(new DataSet(raw, null));
        Path file = folder.resolve("dl4j.zip");
        ModelSerializer.writeModel(graph ? list.toComputationGraph() : list, file.toFile(), true);
        ModelSerializer.addNormalizerToModel(file.toFile(), normalizer);

        Path saved = folder.resolve("model.zip");
        PsdModel.fromDl4j(file, 4).classNames(List.of("a", "b")).build().save(saved);
        INDArray scores = PsdModel.load(saved).scores(raw);
        normalizer.transform(raw);
        assertThat(scores.sub(list.output(raw)).amaxNumber().doubleValue()).isLessThan(1e-6);
        assertThatThrownBy(() -> PsdModel.fromDl4j(file, 5)).hasMessageContaining("[1, 5]");
        assertThatThrownBy(() -> PsdModel.fromDl4j(saved, 4)).hasMessageContaining("PsdModel.load");
    }

    @Test
    void aNormalizerThatDoesMoreIsRefused() {
        ImagePreProcessingScaler squaring = new ImagePreProcessingScaler() {
            @Override
            public void transform(INDArray features) {
                features.muli(features);
            }
        };
        assertThatThrownBy(() -> Preprocessing.of(squaring, 3)).hasMessageContaining("more than shift and scale");
        assertThatThrownBy(() -> Preprocessing.of(new NormalizerStandardize(), 3))
                .hasMessageContaining("not been fitted");
    }
}
