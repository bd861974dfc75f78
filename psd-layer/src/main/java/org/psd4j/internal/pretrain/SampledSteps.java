package org.psd4j.internal.pretrain;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.TrainingSamples;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Reservoir;

/** Steps over a bounded, uniform sample of a layer's input, in a new order each epoch. */
record SampledSteps(PsdRuntime layer, List<byte[]> sample, int batchSize) implements StepSequence {
    static SampledSteps collect(
            Network network,
            PsdRuntime layer,
            IteratorData data,
            @Nullable Integer sampleSize,
            @Nullable Integer batchSize) {
        Geometry geometry = layer.spec().geometry();
        int capacity = sampleSize != null ? sampleSize : layer.spec().defaultSampleSize();
        Reservoir<byte[]> sample =
                new Reservoir<>(capacity, Draws.at(layer.conf().getSeed(), layer.getIndex(), -1));
        // Whole inputs keep the size of the user's first batch.
        int perStep = batchSize != null ? batchSize : geometry.codesWholeInputs() ? 0 : geometry.samplesPerStep();
        data.startPass();
        while (data.hasNext()) {
            Network.Input input = data.next().inputOf(network, layer);
            new TrainingSamples(layer).offer(input.values(), input.mask(), sample, () -> "batch " + data.number());
            perStep = perStep == 0 ? (int) input.values().size(0) : perStep;
        }
        return new SampledSteps(layer, sample.items(), perStep);
    }

    /** Cuts a layer's items into steps, in the order that they have in this epoch. */
    static <T> Stream<List<T>> shuffled(List<T> items, int perStep, PsdRuntime layer, int epoch) {
        int[] order = Draws.permutation(items.size(), Draws.at(layer.conf().getSeed(), layer.getIndex(), -2, epoch));
        return IntStream.iterate(0, from -> from < order.length, from -> from + perStep)
                .mapToObj(from -> Arrays.stream(order, from, Math.min(order.length, from + perStep))
                        .mapToObj(items::get)
                        .toList());
    }

    @Override
    public OptionalLong stepsPerEpoch() {
        return OptionalLong.of((sample.size() - 1) / batchSize + 1);
    }

    @Override
    public List<byte[]> sample(int most) {
        return shuffled(sample, most, layer, -1).findFirst().orElse(List.of());
    }

    @Override
    public Iterator<LocalStep> epoch(int epoch) {
        return shuffled(sample, batchSize, layer, epoch)
                .<LocalStep>map(rows -> name -> RowBytes.unpack(layer.kernels(), rows))
                .iterator();
    }
}
