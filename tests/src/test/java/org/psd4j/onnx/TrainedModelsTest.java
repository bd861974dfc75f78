package org.psd4j.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.examples.BundledData;
import org.psd4j.model.Normalization;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** Whatever the zoo holds, or {@code Training} makes, gives the same answers in ONNX Runtime. */
class TrainedModelsTest {
    @ParameterizedTest
    @EnumSource
    void everyPretrainedModelAgreesAtAnyBatchSize(Pretrained pretrained) throws IOException, OrtException {
        PsdModel model = pretrained.load();
        int[] shape = model.preprocessing().shape();
        Exported.assertAgrees(model, RealInputs.of(5, shape), RealInputs.of(1, shape));
    }

    @Test
    void imagesWithAFlatBackgroundAgree() throws IOException, OrtException {
        Exported.assertAgrees(
                Pretrained.MNIST.load(),
                BundledData.fashionTest().filter(row -> row < 50).readAll());
    }

    @ParameterizedTest
    @EnumSource
    void everyArchitectureAgrees(Architecture architecture) throws IOException, OrtException {
        int[] shape =
                switch (architecture) {
                    case DENSE, ANOMALY -> new int[] {12};
                    case SIGNAL -> new int[] {3, 40};
                    case TWO_STAGE, MULTI_PATH -> new int[] {3, 64, 68};
                    default -> new int[] {3, 32, 34};
                };
        INDArray samples = RealInputs.of(shape.length == 1 ? 200 : 6, shape);
        Samples data = architecture == Architecture.ANOMALY ? Samples.of(samples) : labelled(samples);
        Exported.assertAgrees(brief().architecture(architecture).run(data).model(), samples.add(1));
    }

    @ParameterizedTest
    @EnumSource
    void everyNormalizationIsInTheGraph(Normalization normalization) throws IOException, OrtException {
        for (int[] shape : new int[][] {{12}, {2, 20}, {2, 5, 6}}) {
            INDArray samples = RealInputs.of(20, shape).div(255);
            Exported.assertAgrees(
                    brief().normalization(normalization)
                            .run(Samples.of(samples))
                            .model(),
                    samples);
        }
    }

    @Test
    void aColumnThatFloatsCannotHoldMakesTheInputDoubles() throws IOException, OrtException {
        INDArray rows = RealInputs.of(40, 6).castTo(DataType.DOUBLE);
        rows.getColumn(0).addi(2.4e9);
        PsdModel model = brief().normalization(Normalization.COLUMN)
                .run(Samples.of(rows).as(DataType.DOUBLE))
                .model();
        assertThat(model.preprocessing().inputType()).isEqualTo(DataType.DOUBLE);
        Exported.assertAgrees(model, rows);
    }

    @Test
    void seriesMayHaveAnyLengthAndBePaddedWithNan() throws IOException, OrtException {
        PsdModel model = brief().run(labelled(RealInputs.of(6, 2, 40))).model();
        INDArray padded = RealInputs.of(3, 2, 50);
        padded.get(point(1), all(), interval(21, 50)).assign(Double.NaN);
        try (Exported exported = Exported.of(model)) {
            assertThat(exported.inputShape()).containsExactly(-1, 2, -1);
            exported.assertAgreesWith(model, padded);
            exported.assertAgreesWith(model, RealInputs.of(1, 2, 9));
            assertThat(exported.run(RealInputs.of(1, 2, 8)).values())
                    .as("a series that is shorter than the filters")
                    .allMatch(output -> output.isNaN().all());
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY})
    void aSampleThatJavaWouldRefuseGivesNanAndSparesItsNeighbours(double bad) throws IOException, OrtException {
        INDArray rows = RealInputs.of(200, 6);
        PsdModel model =
                brief().architecture(Architecture.ANOMALY).run(Samples.of(rows)).model();
        INDArray batch = Nd4j.pullRows(rows, 1, 0, 1).putScalar(0, 3, bad);
        try (Exported exported = Exported.of(model)) {
            assertThat(exported.run(batch).values()).hasSize(2).allSatisfy(output -> {
                assertThat(output.reshape(2, -1).getRow(0).isNaN().all()).isTrue();
                assertThat(output.reshape(2, -1).getRow(1).isNaN().any()).isFalse();
            });
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v1/convolutional",
                "v1/graph",
                "v1/table",
                "v1-trained/dense",
                "v1-trained/merged-graph",
                "v1-trained/small-image",
                "v2/anomaly",
                "v2-sparse/convolutional",
                "v2-sparse/threshold",
                "v2-sparse/top-k"
            })
    void filesOfEarlierVersionsAgree(String name) throws IOException, OrtException {
        PsdModel model = PsdModel.load(Path.of("src/test/resources/fixtures", name + ".zip"));
        // These learnt from noise, and on a smooth photograph their shrinkage gives little but rounding.
        Nd4j.getRandom().setSeed(1);
        int[] shape = ArrayUtils.insert(0, model.preprocessing().shape(), 5);
        Exported.assertAgrees(model, Nd4j.rand(DataType.FLOAT, shape).muli(255));
    }

    private static Training brief() {
        return new Training().epochs(1).adjust(model -> model.units(16));
    }

    private static Samples labelled(INDArray samples) {
        return Samples.of(samples)
                .withLabels(IntStream.range(0, (int) samples.size(0))
                        .mapToObj(row -> row % 5 < 2 ? "person" : "thing")
                        .toList());
    }
}
