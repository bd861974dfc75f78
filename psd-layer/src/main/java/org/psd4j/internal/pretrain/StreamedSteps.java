package org.psd4j.internal.pretrain;

import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.internal.layer.TrainingSamples;

/** One step for each of the user's batches, read afresh in each epoch. */
record StreamedSteps(
        Network network,
        PsdRuntime layer,
        IteratorData data,
        @Nullable Integer batches) implements StepSequence {

    @Override
    public OptionalLong stepsPerEpoch() {
        return batches == null ? OptionalLong.empty() : OptionalLong.of(batches);
    }

    @Override
    public List<byte[]> sample(int most) {
        return SampledSteps.collect(network, layer, data, most, null).sample();
    }

    @Override
    public Iterator<LocalStep> epoch(int epoch) {
        data.startPass();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return data.hasNext();
            }

            @Override
            public LocalStep next() {
                IteratorData.Batch features = data.next();
                return name -> new TrainingSamples(layer)
                        .all(features.inputOf(network, layer).values(), name)
                        .dense();
            }
        };
    }
}
