package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.sparseData;

import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Sgd;
import org.psd4j.options.Encoder;

/** Defaults on a few correlated columns, where many atoms are nearly parallel. */
class NarrowDataTest {
    private static INDArray correlated(int rows) {
        return gaussian(1, rows, 2)
                .mmul(gaussian(2, 2, 4))
                .addi(gaussian(3, rows, 4).muli(0.2))
                .dup('c');
    }

    private static PretrainResult train(MultiLayerNetwork network, INDArray data, int epochs) {
        return PsdPretrainer.builder().epochs(epochs).build().pretrain(network, batches(data, 128));
    }

    @Test
    void aDensityOutOfReachLeavesNoSampleWithoutACodeAndIsReported() {
        MultiLayerNetwork network = dense(
                4, new PsdLayer.Builder().nOut(128).encoder(Encoder.SHRINKAGE).density(2.0 / 128));

        PretrainResult result = train(network, correlated(128), 200);

        assertThat(result.layers().get(0).explainedVariance()).isGreaterThan(0.7);
        assertThat(result.warnings()).singleElement().asString().contains("not the 0.0156", "fewer units");
    }

    @Test
    void aShortLastBatchWeighsAsItsRowsDo() {
        INDArray data = sparseData(129);
        PsdLayer.Builder layer = new PsdLayer.Builder().nOut(20).lambda(0.3).updater(new Sgd(0.05));
        MultiLayerNetwork full = dense(12, layer);
        MultiLayerNetwork withOneMore = dense(12, layer);
        MultiLayerNetwork lastAlone = dense(12, layer);
        train(full, data.get(NDArrayIndex.interval(0, 128)), 1);
        train(withOneMore, data, 1);
        lastAlone.setParams(full.params());
        train(lastAlone, data.getRows(128), 1);

        assertClose(
                withOneMore.getParam("0_W").sub(full.getParam("0_W")).muli(128),
                lastAlone.getParam("0_W").sub(full.getParam("0_W")),
                1e-4);
    }

    @Test
    void aUselessRunSaysSoOnceWithWhatToChange() {
        INDArray data = sparseData(640);
        assertThat(train(dense(12, new PsdLayer.Builder().nOut(20).lambda(3)), data, 30)
                        .warnings())
                .singleElement()
                .asString()
                .contains("explain only", "lower lambda");
        assertThat(train(dense(12, new PsdLayer.Builder().nOut(20)), data.add(1000), 5)
                        .warnings())
                .singleElement()
                .asString()
                .contains("one code", "Centre");
        assertThat(train(dense(12, new PsdLayer.Builder().nOut(400).lambda(1).alpha(0)), sparseData(16), 20)
                        .warnings())
                .singleElement()
                .asString()
                .contains("never active", "fewer units");
    }
}
