package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.split;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.options.Rectifier;

class OnlinePretrainerTest {

    private static final INDArray PLANTED = unitColumns(DataType.FLOAT, 1, 24, 16);

    @Test
    void fedTheBatchesOfARunItEndsWithinTwoPercentOfItsHeldOutLoss() {
        INDArray data = mixtures(PLANTED, 6400, 3, 2).add(gaussian(3, 6400, 24).mul(0.05));
        MultiLayerNetwork net = dense(24, new PsdLayer.Builder().nOut(24).lambda(0.3));
        OnlinePretrainer online = OnlinePretrainer.of(net);
        for (int epoch = 0; epoch < 10; epoch++) {
            split(data, 64).forEach(online::learn);
        }
        double untrained = heldOutLoss(net);
        pretrain(net, data, 10);
        assertThat(heldOutLoss(online.snapshot()))
                .isLessThan(1.02 * heldOutLoss(net))
                .isLessThan(0.6 * untrained);
    }

    @Test
    void afterAChangeOfDictionaryItFindsTheNewAtoms() {
        OnlinePretrainer online = OnlinePretrainer.of(dense(
                24, new PsdLayer.Builder().nOut(24).encoder(Encoder.SHRINKAGE).density(0.12)));
        INDArray changed = unitColumns(DataType.FLOAT, 9, 24, 16);
        split(mixtures(PLANTED, 32 * 3000, 2, 2), 32).forEach(online::learn);
        assertThat(worstMatch(PLANTED, online)).isGreaterThan(0.97);
        assertThat(worstMatch(changed, online)).isLessThan(0.6);
        split(mixtures(changed, 32 * 2000, 2, 3), 32).forEach(online::learn);
        assertThat(worstMatch(changed, online)).isGreaterThan(0.97);
    }

    /** The first stop comes while the whitening is still being estimated. */
    @ParameterizedTest
    @ValueSource(ints = {1, 9})
    void aRestartChangesNothingInAStackThatWhitens(int stop, @TempDir Path folder) throws IOException {
        MultiLayerNetwork net = network(
                InputType.convolutional(8, 8, 1),
                new ConvPsdLayer.Builder(4)
                        .nOut(6)
                        .whiten(true)
                        .rectifier(Rectifier.ABS)
                        .build(),
                new PsdLayer.Builder().nOut(8).groups(Groups.blocks(2)).build());
        List<DataSet> batches = split(gaussian(1, 36, 1, 8, 8), 3);
        OnlinePretrainer unbroken = OnlinePretrainer.of(net);
        batches.subList(0, stop).forEach(unbroken::learn);
        unbroken.save(folder.resolve("trainer"));
        OnlinePretrainer restarted = OnlinePretrainer.load(folder.resolve("trainer"));
        batches.subList(stop, 12).forEach(unbroken::learn);
        batches.subList(stop, 12).forEach(restarted::learn);
        assertThat(restarted.batches()).isEqualTo(12);
        assertThat(values(restarted.snapshot().params()))
                .isEqualTo(values(unbroken.snapshot().params()))
                .isNotEqualTo(values(net.params()));
    }

    @Test
    void snapshotsAndBadBatchesDoNotDisturbIt() {
        MultiLayerNetwork net = dense(12, new PsdLayer.Builder().nOut(8));
        List<DataSet> batches = split(sparseData(6400), 32);
        OnlinePretrainer quiet = OnlinePretrainer.of(net);
        batches.forEach(quiet::learn);

        OnlinePretrainer watched = OnlinePretrainer.of(net);
        Model first = watched.snapshot();
        double[] before = values(first.params());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> watched.learn(Nd4j.zeros(4, 12).div(0)))
                .withMessageContaining("batch 1");
        CompletableFuture<Void> learning = CompletableFuture.runAsync(() -> batches.forEach(watched::learn));
        do {
            assertClose(PsdCoder.of(watched.snapshot(), 0).dictionary().norm2(0), Nd4j.ones(8), 1e-5);
        } while (!learning.isDone());
        learning.join();
        assertThat(values(watched.snapshot().params()))
                .isEqualTo(values(quiet.snapshot().params()));
        assertThat(values(first.params())).isEqualTo(before);
    }

    private static double heldOutLoss(Model network) {
        INDArray y = mixtures(PLANTED, 2000, 3, 4).add(gaussian(5, 2000, 24).mul(0.05));
        PsdCoder coder = PsdCoder.of(network, 0);
        INDArray z = coder.optimalCodes(y);
        return y.squaredDistance(coder.reconstruct(z))
                + 0.3 * z.norm1Number().doubleValue()
                + z.squaredDistance(coder.predictCodes(y));
    }

    private static double worstMatch(INDArray planted, OnlinePretrainer online) {
        return Transforms.abs(planted.transpose()
                        .mmul(PsdCoder.of(online.snapshot(), 0).dictionary()))
                .max(1)
                .minNumber()
                .doubleValue();
    }
}
