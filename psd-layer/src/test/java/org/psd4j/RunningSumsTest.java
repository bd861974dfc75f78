package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.spi.ResumeException;
import org.psd4j.testing.Fixtures;

class RunningSumsTest {
    private static final INDArray PLANTED = Fixtures.unitColumns(DataType.FLOAT, 1, 20, 30);
    private static final INDArray DATA = Fixtures.mixtures(PLANTED, 64 * 60, 3, 2);

    private static MultiLayerNetwork layer(double alpha) {
        return Fixtures.dense(20, new PsdLayer.Builder().nOut(40).lambda(0.5).alpha(alpha));
    }

    private static long recovered(MultiLayerNetwork network) {
        INDArray cosines =
                PLANTED.transpose().mmul(PsdCoder.of(network, 0).dictionary().castTo(DataType.FLOAT));
        return Arrays.stream(cosines.amax(1).toDoubleVector())
                .filter(cosine -> cosine > 0.95)
                .count();
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void oneShortPassFindsPlantedAtomsThatGradientStepsDoNot(DataType type) {
        MultiLayerNetwork bySums = layer(0).convertDataType(type);
        MultiLayerNetwork byGradient = layer(0);
        PsdPretrainer.builder().epochs(1).runningSums().build().pretrain(bySums, Fixtures.batches(DATA, 64));
        PsdPretrainer.builder().epochs(1).build().pretrain(byGradient, Fixtures.batches(DATA, 64));
        assertThat(recovered(bySums)).isGreaterThanOrEqualTo(26);
        assertThat(recovered(byGradient)).isLessThan(15);
        assertThat(PsdCoder.of(bySums, 0)
                        .dictionary()
                        .norm2(0)
                        .subi(1)
                        .amaxNumber()
                        .doubleValue())
                .isLessThan(1e-5);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 1})
    void aResumedRunEndsWithTheBitsOfAnUnbrokenOne(double alpha, @TempDir Path folder) {
        Supplier<PsdPretrainer.Builder> settings =
                () -> PsdPretrainer.builder().epochs(2).runningSums();
        INDArray some = DATA.get(NDArrayIndex.interval(0, 1024));
        MultiLayerNetwork unbroken = layer(alpha);
        settings.get().build().pretrain(unbroken, Fixtures.batches(some, 128));

        Path file = folder.resolve("checkpoint");
        PretrainListener failure = new PretrainListener() {
            @Override
            public void onEpoch(PretrainReport report) {
                throw new IllegalStateException("power cut");
            }
        };
        assertThatThrownBy(() -> settings.get()
                        .checkpoint(file, Duration.ZERO)
                        .listener(failure)
                        .build()
                        .pretrain(layer(alpha), Fixtures.batches(some, 128)))
                .hasMessage("power cut");
        assertThatThrownBy(() -> PsdPretrainer.builder()
                        .epochs(2)
                        .checkpoint(file, Duration.ZERO)
                        .resume(true)
                        .build()
                        .pretrain(layer(alpha), Fixtures.batches(some, 128)))
                .isInstanceOf(ResumeException.class);
        MultiLayerNetwork resumed = layer(alpha);
        settings.get()
                .checkpoint(file, Duration.ZERO)
                .resume(true)
                .build()
                .pretrain(resumed, Fixtures.batches(some, 128));
        assertThat(resumed.params().toFloatVector())
                .containsExactly(unbroken.params().toFloatVector());
    }

    @Test
    void whatItCannotTrainIsRefused() {
        PsdPretrainer pretrainer = PsdPretrainer.builder().runningSums().build();
        assertThatThrownBy(() -> pretrainer.pretrain(layer(Double.POSITIVE_INFINITY), Fixtures.batches(DATA, 64)))
                .hasMessageContaining("finite alpha");
        assertThatThrownBy(() ->
                        PsdPretrainer.builder().runningSums().predictorOnly().build())
                .hasMessageContaining("cannot apply");
    }
}
