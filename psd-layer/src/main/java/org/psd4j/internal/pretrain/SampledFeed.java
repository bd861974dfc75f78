package org.psd4j.internal.pretrain;

import java.util.Iterator;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.coding.Reservoir;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.Draws;

/** Steps over a bounded, uniform sample of a layer's input, in a new order each epoch. */
record SampledFeed(PsdRuntime layer, Reservoir sample, int batchSize) implements Feed {

    static SampledFeed collect(
            Network network,
            PsdRuntime layer,
            Batches data,
            @Nullable Integer sampleSize,
            @Nullable Integer batchSize) {
        int capacity = sampleSize != null ? sampleSize : layer.spec().defaultSampleSize();
        Reservoir sample = new Reservoir(capacity, Draws.at(layer.conf().getSeed(), layer.getIndex(), -1));
        int perStep = batchSize != null
                ? batchSize
                : layer.spec().conv() != null ? layer.spec().samplesPerStep() : 0;
        data.startPass();
        while (data.hasNext()) {
            INDArray input = network.inputOf(layer, data.next());
            layer.offer(input, sample, () -> "batch " + data.number());
            perStep = perStep == 0 ? (int) input.size(0) : perStep;
        }
        return new SampledFeed(layer, sample, perStep);
    }

    @Override
    public OptionalLong stepsPerEpoch() {
        return OptionalLong.of((sample.size() - 1) / batchSize + 1);
    }

    @Override
    public Iterator<LocalStep> epoch(int epoch) {
        int[] order = Draws.permutation(sample.size(), Draws.at(layer.conf().getSeed(), layer.getIndex(), -2, epoch));
        return IntStream.iterate(0, from -> from < order.length, from -> from + batchSize)
                .<LocalStep>mapToObj(from ->
                        batch -> sample.batch(layer.kernels(), order, from, Math.min(order.length, from + batchSize)))
                .iterator();
    }
}
