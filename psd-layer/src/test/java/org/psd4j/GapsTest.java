package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.psd4j.testing.Fixtures.assertClose;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.mixtures;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.split;
import static org.psd4j.testing.Fixtures.unitColumns;
import static org.psd4j.testing.Fixtures.values;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.psd4j.options.Encoder;
import org.psd4j.options.Groups;
import org.psd4j.solver.SparseSolver;

/** Samples of which only some values are known. */
class GapsTest {

    private static final INDArray PLANTED = unitColumns(DataType.FLOAT, 1, 32, 16);

    static Stream<SparseSolver> solvers() {
        return Stream.concat(
                PenaltiesTest.solvers(),
                Stream.of(
                        SparseSolver.matchingPursuit(3),
                        SparseSolver.fista().tolerance(1e-10).groups(Groups.blocks(2))));
    }

    @ParameterizedTest
    @MethodSource("solvers")
    void aMaskGivesTheCodesOfTheKnownRowsAlone(SparseSolver solver) {
        INDArray atoms = unitColumns(DataType.DOUBLE, 1, 14, 20);
        INDArray mask = known(3, 40, 14);
        INDArray signals = gaussian(DataType.DOUBLE, 2, 40, 14);
        INDArray codes = solver.prepare(atoms)
                .solve(signals.add(mask.rsub(1).mul(1e6)), mask, 0.7)
                .codes();
        for (int row : new int[] {0, 1, 39}) {
            int[] kept = IntStream.range(0, 14)
                    .filter(input -> mask.getDouble(row, input) == 1)
                    .toArray();
            INDArray alone = solver.prepare(atoms.getRows(kept))
                    .solve(signals.getRow(row, true).getColumns(kept), 0.7)
                    .codes();
            assertClose(codes.getRow(row, true), alone, 1e-6);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "mask", "top-k", "running sums"})
    void aDenseLayerFindsPlantedAtomsThroughGapsAndFillsThem(String way) {
        INDArray data = mixtures(PLANTED, 6000, 2, 2);
        INDArray mask = known(3, 6000, 32);
        INDArray holed = data.mul(mask).div(mask);
        PsdLayer.Builder layer = new PsdLayer.Builder().nOut(20).gaps(true);
        MultiLayerNetwork net = dense(
                32,
                way.equals("top-k")
                        ? layer.encoder(Encoder.TOP_K).active(2).rounds(2)
                        : layer.encoder(Encoder.SHRINKAGE).density(0.15).alpha(0));
        List<DataSet> batches =
                way.equals("mask") ? new DataSet(data.mul(mask), data, mask, null).batchBy(64) : split(holed, 64);
        PsdPretrainer.Builder pretrainer = PsdPretrainer.builder().epochs(8);
        (way.equals("running sums") ? pretrainer.runningSums() : pretrainer)
                .build()
                .pretrain(net, new ExistingDataSetIterator(batches));

        PsdCoder coder = PsdCoder.of(net, 0);
        assertThat(Transforms.abs(PLANTED.transpose().mmul(coder.dictionary()))
                        .max(1)
                        .minNumber()
                        .doubleValue())
                .isGreaterThan(0.97);
        INDArray filled = coder.reconstruct(coder.pursuitCodes(holed, 2));
        assertThat(filled.sub(data).mul(mask.rsub(1)).norm2Number().doubleValue())
                .isLessThan(0.3 * data.mul(mask.rsub(1)).norm2Number().doubleValue());
        assertThat(values(net.output(holed)))
                .isEqualTo(values(net.output(data, false, mask, null)))
                .isEqualTo(values(coder.predictCodes(holed)))
                .doesNotContain(Double.NaN);
    }

    @Test
    void aPatchLosesTheMeanOfItsKnownPixelsAndGetsItBack() {
        MultiLayerNetwork net = network(
                InputType.convolutional(8, 8, 1),
                new ConvPsdLayer.Builder(4)
                        .nOut(6)
                        .lambda(0.1)
                        .removePatchMean(true)
                        .build());
        INDArray mask = known(1, 2, 1, 8, 8);
        INDArray flat = mask.mul(5).add(mask.rsub(1).mul(-99));
        PsdCoder coder = PsdCoder.of(net, 0).masked(mask);
        for (INDArray codes : List.of(
                coder.exactCodes(flat),
                coder.exactCodes(flat, SparseSolver.fista()),
                coder.predictCodes(flat),
                coder.optimalCodes(flat))) {
            assertClose(coder.reconstruct(codes, flat), Nd4j.valueArrayOf(flat.shape(), 5f), 1e-5);
        }
    }

    @Test
    void aSeriesLayerPretrainsThroughGaps() {
        INDArray series = Transforms.sin(
                        Nd4j.arange(8 * 2 * 100).castTo(DataType.FLOAT).mul(0.4))
                .reshape(8, 2, 100);
        INDArray mask = known(1, 8, 2, 100);
        MultiLayerNetwork net = network(
                InputType.recurrent(2),
                new Conv1dPsdLayer.Builder(8)
                        .nOut(8)
                        .lambda(0.1)
                        .removePatchMean(true)
                        .gaps(true)
                        .build());
        assertThat(pretrain(net, series.mul(mask).div(mask), 30).layers().get(0).explainedVariance())
                .isGreaterThan(0.9);
    }

    @Test
    void whatCannotMarkAGapIsRefused() {
        INDArray rows = gaussian(1, 4, 32);
        PsdCoder coder = PsdCoder.of(dense(32, new PsdLayer.Builder().nOut(8)), 0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> coder.masked(Nd4j.ones(3, 32)).exactCodes(rows))
                .withMessageContaining("[3, 32] does not fit");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> coder.masked(rows).exactCodes(rows))
                .withMessageContaining("only 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> coder.masked(Nd4j.ones(1, 32)).exactCodes(rows.div(0)))
                .withMessageContaining("infinity");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PsdCoder.of(
                                dense(32, new PsdLayer.Builder().nOut(8).whiten(true)), 0)
                        .masked(rows))
                .withMessageContaining("whitens");
    }

    /** About seven values in ten are known. */
    private static INDArray known(long seed, long... shape) {
        return gaussian(seed, shape).gt(-0.5).castTo(DataType.FLOAT);
    }
}
