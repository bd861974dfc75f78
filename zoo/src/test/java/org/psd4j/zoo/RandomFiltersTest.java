package org.psd4j.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;

class RandomFiltersTest {
    /** Rows of 12 values, whose scales run from 1 to 12. */
    private static INDArray rows() {
        Nd4j.getRandom().setSeed(1);
        return Nd4j.randn(DataType.FLOAT, 2000, 12).muliRowVector(Nd4j.linspace(1, 12, 12, DataType.FLOAT));
    }

    private static MultiLayerNetwork trained(PsdLayer.Builder layer, INDArray rows) {
        MultiLayerNetwork network = Stacks.of(1, new int[] {12}, layer.nOut(48).build());
        PsdPretrainer.builder()
                .epochs(5)
                .build()
                .pretrain(network, Samples.of(rows).iterator(100));
        return network;
    }

    @Test
    void theControlKeepsTheFiltersSizeAndNotTheirDirections() {
        MultiLayerNetwork learnt = trained(new PsdLayer.Builder(), rows());
        INDArray before = learnt.params().dup();
        INDArray filters = learnt.getParam("0_W");
        MultiLayerNetwork control = RandomFilters.of(learnt, 7);
        INDArray random = control.getParam("0_W");

        double length = filters.norm2Number().doubleValue();
        assertThat(random.norm2Number().doubleValue()).isCloseTo(length, withinPercentage(10));
        assertThat(random.mul(filters).sumNumber().doubleValue() / (length * length))
                .isBetween(-0.15, 0.15);
        assertThat(control.getParam("0_b").amaxNumber().doubleValue()).isZero();
        assertThat(learnt.params()).isEqualTo(before);
        assertThat(RandomFilters.of(learnt, 7).params()).isEqualTo(control.params());
        assertThat(RandomFilters.of(learnt, 8).params()).isNotEqualTo(control.params());
    }

    @Test
    void aControlInRoundsStillCodesItsInput() {
        INDArray rows = rows();
        MultiLayerNetwork learnt =
                trained(new PsdLayer.Builder().encoder(Encoder.THRESHOLD).rounds(3), rows);
        MultiLayerNetwork control = RandomFilters.of(learnt, 1);
        assertThat(PsdCoder.of(control, 0).isFineTuned()).isFalse();
        assertThat(shareLeft(control, rows)).isLessThan(0.9);

        control.setParam("0_dictionary", learnt.getParam("0_dictionary"));
        assertThat(shareLeft(control, rows))
                .as("with the learnt atoms, random filters would explain next to nothing")
                .isGreaterThan(0.95);
    }

    @Test
    void aWhitenedControlIsRandomInTheWhitenedSpace() {
        INDArray rows = rows().addi(50);
        MultiLayerNetwork control = RandomFilters.of(trained(new PsdLayer.Builder().whiten(true), rows), 1);
        INDArray filters = control.getParam("0_W");
        INDArray responses = rows.mmul(filters).addiRowVector(control.getParam("0_b"));
        assertThat(responses.mean(0).amaxNumber().doubleValue())
                .isLessThan(0.05 * responses.stdNumber().doubleValue());
        // The last input varies three times as much as the fourth, so whitening gives it under half the weight.
        assertThat(filters.getRow(3).norm2Number().doubleValue())
                .isGreaterThan(2 * filters.getRow(11).norm2Number().doubleValue());
    }

    private static double shareLeft(MultiLayerNetwork network, INDArray rows) {
        PsdCoder coder = PsdCoder.of(network, 0);
        return coder.reconstruct(coder.predictCodes(rows)).distance2(rows)
                / rows.norm2Number().doubleValue();
    }
}
