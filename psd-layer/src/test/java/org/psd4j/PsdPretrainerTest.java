package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.psd4j.testing.Fixtures.batches;
import static org.psd4j.testing.Fixtures.defaults;
import static org.psd4j.testing.Fixtures.dense;
import static org.psd4j.testing.Fixtures.gaussian;
import static org.psd4j.testing.Fixtures.network;
import static org.psd4j.testing.Fixtures.pretrain;
import static org.psd4j.testing.Fixtures.softmax;
import static org.psd4j.testing.Fixtures.sparseData;
import static org.psd4j.testing.Fixtures.split;
import static org.psd4j.testing.Fixtures.values;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.split.FileSplit;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.listeners.CheckpointListener;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.deeplearning4j.optimize.listeners.ScoreIterationListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonMultiDataSetIterator;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Sgd;

class PsdPretrainerTest {
    private final INDArray data = sparseData(640);

    private static PsdLayer layer(int units) {
        return new PsdLayer.Builder().nOut(units).build();
    }

    @Test
    void aSecondLayerTrainsOnTheFirstsOutput() {
        MultiLayerNetwork stack = network(InputType.feedForward(12), layer(12), layer(9));
        MultiLayerNetwork alone = dense(12, new PsdLayer.Builder().nOut(9));
        alone.setParams(stack.getLayer(1).params());
        pretrain(stack, data, 1);
        pretrain(alone, stack.feedForward(data).get(1), 1);
        assertThat(values(stack.getLayer(1).params())).isEqualTo(values(alone.params()));
    }

    @Test
    void onlyAPredictorThatCanMissItsCodesHasItsErrorReported() {
        PsdLayer.Builder layer = new PsdLayer.Builder().nOut(9).lambda(0.1);
        assertThat(pretrain(dense(12, layer), data, 1).toString()).containsPattern("predictor -?[0-9.]+ dB");
        assertThat(pretrain(dense(12, layer.alpha(Double.POSITIVE_INFINITY)), data, 1)
                        .toString())
                .containsPattern("density [0-9.]+, explained");
    }

    @Test
    void lowerLayersRunOnceHoweverManyEpochsAnUpperOneHas() {
        AtomicInteger reads = new AtomicInteger();
        DataSetIterator counted = batches(data, 64);
        counted.setPreProcessor(batch -> reads.incrementAndGet());
        PretrainResult result = PsdPretrainer.builder()
                .epochs(4)
                .layers(1)
                .sampleSize(300)
                .build()
                .pretrain(network(InputType.feedForward(12), layer(12), layer(9)), counted);
        assertThat(reads).hasValue(10);
        assertThat(result.layers().get(0).samples()).isEqualTo(300);
    }

    @Test
    void aGraphTrainsInTopologicalOrderFromSeveralInputs() {
        ComputationGraph graph = new ComputationGraph(defaults()
                .graphBuilder()
                .addInputs("table", "image")
                .addLayer("top", layer(5), "left", "pyramid")
                .addLayer("left", layer(6), "table")
                .addLayer("pyramid", PyramidPoolingLayer.max(1, 2), "right")
                .addLayer("right", new ConvPsdLayer.Builder(3, 3).nOut(4).build(), "image")
                .addLayer("out", softmax(2), "top")
                .setOutputs("out")
                .setInputTypes(InputType.feedForward(12), InputType.convolutional(6, 6, 1))
                .build());
        INDArray[] features = {sparseData(20), gaussian(1, 20, 1, 6, 6)};
        PretrainResult result = PsdPretrainer.builder()
                .epochs(2)
                .build()
                .pretrain(
                        graph,
                        new SingletonMultiDataSetIterator(new org.nd4j.linalg.dataset.MultiDataSet(features, null)));
        assertThat(result.layers()).extracting(PretrainReport::layer).hasSize(3).endsWith("top");
        INDArray merged = graph.feedForward(features, false).get("top-merge");
        assertThat(graph.getParam("top_scale").getDouble(0))
                .isCloseTo(merged.norm2Number().doubleValue() / Math.sqrt(merged.length()), withinPercentage(0.01));
    }

    @Test
    void aDataVecIteratorFeedsFlatImages(@TempDir Path folder) throws Exception {
        Path csv = Files.write(
                folder.resolve("images.csv"),
                Arrays.stream(gaussian(1, 50, 36).muli(80).toIntMatrix())
                        .map(row ->
                                Arrays.stream(row).mapToObj(Integer::toString).collect(Collectors.joining(",")))
                        .toList());
        try (CSVRecordReader reader = new CSVRecordReader()) {
            reader.initialize(new FileSplit(csv.toFile()));
            MultiLayerNetwork network = network(
                    InputType.convolutionalFlat(6, 6, 1),
                    new ConvPsdLayer.Builder(3, 3).nOut(4).build(),
                    layer(5),
                    softmax(2));
            PretrainResult result =
                    PsdPretrainer.builder().build().pretrain(network, new RecordReaderDataSetIterator(reader, 7));
            assertThat(result.layers()).extracting(PretrainReport::samples).containsExactly(50L * 16, 50L);
        }
    }

    @Test
    void stockListenersWorkAndTheNetworksCountersAreRestored(@TempDir Path folder) {
        MultiLayerNetwork network = network(InputType.feedForward(12), layer(8), softmax(2));
        CollectScoresListener scores = new CollectScoresListener(1);
        network.setListeners(
                scores,
                new ScoreIterationListener(1),
                new PerformanceListener(1, true),
                new CheckpointListener.Builder(folder.toFile())
                        .keepAll()
                        .saveEveryNEpochs(1)
                        .build());
        network.setIterationCount(5);
        PretrainReport last = pretrain(network, data, 2).layers().get(0);
        assertThat(Arrays.stream(scores.getListScore().toDoubleArray())
                        .skip(10)
                        .average()
                        .orElseThrow())
                .isCloseTo(last.loss(), withinPercentage(1e-3));
        assertThat(values(
                        CheckpointListener.loadCheckpointMLN(folder.toFile(), 1).params()))
                .isEqualTo(values(network.params()));
        assertThat(List.of(network.getIterationCount(), network.getEpochCount()))
                .containsExactly(5, 0);
    }

    @Test
    void theProgressBarLeavesALineForEachEpoch() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PsdPretrainer.builder()
                .epochs(2)
                .listener(new ProgressBar(new PrintStream(text), true))
                .build()
                .pretrain(network(InputType.feedForward(12), layer(8)), batches(data, 64));
        assertThat(text.toString())
                .contains("step 1,", "epoch 2/2: loss")
                .matches(all -> all.chars().filter(c -> c == '\n').count() == 2);
    }

    @Test
    void aRunThatCannotWorkFailsBeforeAnyStep() {
        MultiLayerNetwork network = network(InputType.feedForward(12), layer(8), softmax(2));
        double[] before = values(network.params());
        assertThatThrownBy(() -> pretrain(network(InputType.feedForward(12), softmax(2)), data, 1))
                .hasMessageContaining("nothing to pretrain");
        assertThatThrownBy(() -> PsdPretrainer.builder().layers(1).build().pretrain(network, batches(data, 64)))
                .hasMessageContaining("not a PSD layer");
        assertThatThrownBy(() -> PsdPretrainer.builder()
                        .epochs(2)
                        .build()
                        .pretrain(
                                network,
                                new ExistingDataSetIterator(split(data, 64).iterator())))
                .hasMessageContaining("cannot be reset");
        assertThatThrownBy(
                        () -> PsdPretrainer.builder().build().pretrain(network, new ExistingDataSetIterator(List.of())))
                .hasMessageContaining("no batches");
        assertThat(values(network.params())).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(floats = {Float.NaN, Float.NEGATIVE_INFINITY})
    void aBadBatchIsNamedAndTheLastGoodParametersStay(float bad) {
        MultiLayerNetwork network = network(InputType.feedForward(12), layer(8));
        MultiLayerNetwork expected = network.clone();
        pretrain(expected, data.get(NDArrayIndex.interval(0, 128)), 1);
        assertThatThrownBy(() -> pretrain(network, data.dup().putScalar(130, 3, bad), 1))
                .hasMessageContainingAll("\"layer0\"", "batch 3");
        assertThat(values(network.params())).isEqualTo(values(expected.params()));

        MultiLayerNetwork conv = network(
                InputType.convolutional(4, 3, 1),
                new ConvPsdLayer.Builder(2, 2).nOut(3).build());
        assertThatThrownBy(() -> pretrain(conv, data.dup().putScalar(70, 3, bad).reshape(640, 1, 4, 3), 1))
                .hasMessageContaining("batch 2");
    }

    @Test
    void aDivergingStepIsNotTaken() {
        MultiLayerNetwork network = network(InputType.feedForward(12), layer(8));
        double[] before = values(network.params());
        assertThatThrownBy(() ->
                        PsdPretrainer.builder().updater(new Sgd(1e9)).build().pretrain(network, batches(data, 64)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("\"layer0\" diverged on batch 1");
        assertThat(values(network.params())).isEqualTo(before);
    }

    @Test
    void blankSamplesAndTinyBatchesTrainAndAreLeftAlone() {
        List<DataSet> batches = split(Nd4j.vstack(Nd4j.zeros(3, 12), data), 2);
        MultiLayerNetwork network = network(InputType.feedForward(12), layer(8));
        PretrainResult result =
                PsdPretrainer.builder().epochs(2).build().pretrain(network, new ExistingDataSetIterator(batches));
        assertThat(result.layers().get(0).samples()).isEqualTo(643);
        assertThat(result.layers().get(0).density()).isCloseTo(0.5, within(0.05));
        assertThat(values(batches.get(2).getFeatures())).isEqualTo(values(data.getRows(1, 2)));
    }

    @Test
    void silentFailuresDrawAWarningWithTheirCause() {
        assertThat(pretrain(dense(12, new PsdLayer.Builder().nOut(8).lambda(1000)), data, 1)
                        .warnings())
                .singleElement()
                .asString()
                .contains("all codes are zero", "lambda");
        assertThat(pretrain(dense(12, new PsdLayer.Builder().nOut(8).updater(new Adam(20))), data, 3)
                        .warnings())
                .singleElement()
                .asString()
                .contains("saturated", "learning rate");
        assertThat(pretrain(dense(12, new PsdLayer.Builder().nOut(8)), data.mul(0), 1)
                        .warnings())
                .singleElement()
                .asString()
                .contains("every sample is zero");
        assertThat(pretrain(dense(12, new PsdLayer.Builder().nOut(8)), data, 2).warnings())
                .isEmpty();
    }

    @Test
    void stoppingEarlyKeepsTheBestEpoch() {
        MultiLayerNetwork network =
                dense(12, new PsdLayer.Builder().nOut(8).lambda(0.3).updater(new Adam(0.1)));
        Map<Double, double[]> byLoss = new HashMap<>();
        PretrainReport kept = PsdPretrainer.builder()
                .epochs(200)
                .stopEarly(batches(gaussian(4, 100, 12), 50), 2)
                .listener(new PretrainListener() {
                    @Override
                    public void onEpoch(PretrainReport report) {
                        byLoss.put(report.validationLoss(), values(network.params()));
                    }
                })
                .build()
                .pretrain(network, batches(data, 64))
                .layers()
                .get(0);
        assertThat(byLoss).hasSize(kept.epoch() + 2);
        assertThat(values(network.params())).isEqualTo(byLoss.get(Collections.min(byLoss.keySet())));
    }
}
