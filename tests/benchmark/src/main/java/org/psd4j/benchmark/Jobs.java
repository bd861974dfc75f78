package org.psd4j.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.psd4j.BasePsdLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PsdCoder;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.SparseCodes;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.SparseSolver;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.PsdZooModel;

/** psd4j's side of every row, through the public API. A name's parts are separated by colons. */
final class Jobs {
    private static final int BATCH = 128;
    private static final double LAMBDA = 1.5;
    private static final double SPARSE_LAMBDA = 6;

    private Jobs() {}

    static Job named(String name) {
        List<String> parts = List.of(name.split(":"));
        int[] sizes = parts.stream().skip(1).mapToInt(Integer::parseInt).toArray();
        return switch (parts.get(0)) {
            case "stage" -> forward(stage(), Inputs.images(sizes[0], 143, 1));
            case "stock-stage" -> StockLayers.stage(stage(), Inputs.images(sizes[0], 143, 1));
            case "two-stage" -> forward(twoStage(), Inputs.images(sizes[0], 143, 1));
            case "dense" -> dense(sizes[0], sizes[1]);
            case "top-k" -> topK(sizes[0], sizes[1], sizes[2]);
            case "pretrain" -> pretrain(sizes[0], sizes[1], sizes[2]);
            case "pretrain-sparse" -> pretrainSparse(sizes[0]);
            case "pretrain-crops" -> pretrainOnCrops(sizes[0]);
            case "fista" -> exact(SparseSolver.fista().tolerance(1e-5 * sizes[0]));
            case "feature-sign" -> exact(SparseSolver.featureSign());
            case "fista-sparse" -> exactSparse(SparseSolver.fista().tolerance(1e-5 * sizes[0]));
            case "feature-sign-sparse" -> exactSparse(SparseSolver.featureSign());
            case "fine-tune" ->
                fineTune(PsdZooModel.builder(Architecture.SMALL_IMAGE)
                        .classes(10)
                        .updater(new Adam())
                        .build()
                        .init());
            case "stock-fine-tune" -> fineTune(StockLayers.smallImage());
            default -> throw new IllegalArgumentException("There is no job " + name + ".");
        };
    }

    static ConvPsdLayer stageLayer() {
        return new ConvPsdLayer.Builder(9, 9)
                .nOut(64)
                .rectifier(Rectifier.ABS)
                .pooling(Pooling.average(12).stride(4))
                .build();
    }

    private static MultiLayerNetwork stage() {
        return Inputs.trained(stageLayer(), Inputs.images(8, 143, 2), 8);
    }

    private static MultiLayerNetwork twoStage() {
        try {
            return (MultiLayerNetwork) Pretrained.NATURAL_TWO_STAGE.load().network();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Job forward(MultiLayerNetwork network, INDArray input) {
        return new Job(Inputs.withParameters(input, network), () -> network.output(input));
    }

    private static Job dense(int side, int units) {
        return forward(
                Inputs.trained(new PsdLayer.Builder().nOut(units).build(), Inputs.patches(20 * BATCH, side, 2), BATCH),
                Inputs.patches(20_000, side, 1));
    }

    /** The result is each row's sum of codes, since the codes themselves are never written out. */
    private static Job topK(int rows, int inputs, int units) {
        INDArray samples = Nd4j.randn(1, new long[] {rows, inputs});
        MultiLayerNetwork network = Inputs.untrained(
                new PsdLayer.Builder()
                        .nOut(units)
                        .encoder(Encoder.TOP_K)
                        .active(32)
                        .nonNegative(true)
                        .build(),
                samples);
        PsdCoder coder = PsdCoder.of(network, 0);
        return new Job(Inputs.withParameters(samples, network), () -> {
            SparseCodes codes = coder.sparseCodes(samples);
            return Nd4j.createFromArray(IntStream.range(0, rows)
                    .mapToDouble(row -> sum(codes.values(row)))
                    .toArray());
        });
    }

    private static double sum(float[] values) {
        return IntStream.range(0, values.length).mapToDouble(at -> values[at]).sum();
    }

    private static Job exact(SparseSolver solver) {
        PsdLayer layer = new PsdLayer.Builder().nOut(64).lambda(LAMBDA).build();
        return exact(solver, layer, Inputs.patches(800 * BATCH, 9, 2), Inputs.patches(20_000, 9, 1));
    }

    private static Job exactSparse(SparseSolver solver) {
        return exact(solver, sparseLayer(3), Inputs.patches(20 * BATCH, 32, 2), Inputs.patches(256, 32, 1));
    }

    private static Job exact(SparseSolver solver, PsdLayer layer, INDArray training, INDArray signals) {
        double lambda = Objects.requireNonNull(layer.getLambda());
        INDArray dictionary =
                PsdCoder.of(Inputs.trained(layer, training, BATCH), 0).dictionary();
        return new Job(
                Map.of("input", signals, "dictionary", dictionary, "lambda", Nd4j.createFromArray(lambda)),
                () -> solver.prepare(dictionary).solve(signals, lambda).codes());
    }

    private static Job pretrain(int side, int units, int iterations) {
        PsdLayer layer = new PsdLayer.Builder()
                .nOut(units)
                .lambda(LAMBDA)
                .maxIterations(iterations)
                .build();
        int steps = side < 16 ? 400 : 100;
        return pretrain(layer, Inputs.patches(steps * BATCH, side, 1), Inputs.patches(2000, side, 2), BATCH);
    }

    /** A wide layer whose codes are nearly all zero. */
    private static PsdLayer sparseLayer(int iterations) {
        return new PsdLayer.Builder()
                .nOut(4096)
                .lambda(SPARSE_LAMBDA)
                .maxIterations(iterations)
                .build();
    }

    private static Job pretrainSparse(int iterations) {
        return pretrain(
                sparseLayer(iterations), Inputs.patches(10 * BATCH, 32, 1), Inputs.patches(BATCH, 32, 2), BATCH);
    }

    private static Job pretrainOnCrops(int iterations) {
        ConvPsdLayer layer = new ConvPsdLayer.Builder(9, 9)
                .nOut(64)
                .lambda(LAMBDA)
                .maxIterations(iterations)
                .trainOnCrops(24)
                .build();
        return pretrain(layer, Inputs.images(160, 24, 1), Inputs.images(16, 24, 2), 4);
    }

    /** Two epochs from a fixed start. The result is the flat parameters. */
    private static Job pretrain(BasePsdLayer layer, INDArray samples, INDArray heldOut, int batchSize) {
        MultiLayerNetwork start = Inputs.untrained(layer, samples);
        MultiLayerNetwork network = start.clone();
        List<DataSet> batches = Inputs.batches(samples, batchSize);
        Map<String, INDArray> arrays = Inputs.withParameters(samples, start);
        arrays.put("heldOut", heldOut);
        arrays.put(
                "lambda",
                Nd4j.createFromArray(Objects.requireNonNull(layer.getLambda()).doubleValue()));
        return new Job(arrays, () -> {
            network.setParams(start.params());
            PsdPretrainer.builder().epochs(2).build().pretrain(network, new ExistingDataSetIterator(batches));
            return network.params().dup();
        });
    }

    private static Job fineTune(MultiLayerNetwork network) {
        INDArray labels = Nd4j.zeros(64, 10);
        IntStream.range(0, 64).forEach(row -> labels.putScalar(row, row % 10, 1));
        DataSet batch = new DataSet(Inputs.images(64, 28, 1), labels);
        return new Job(Map.of(), () -> {
            network.fit(batch);
            return network.params();
        });
    }
}
