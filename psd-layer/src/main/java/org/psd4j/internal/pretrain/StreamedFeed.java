package org.psd4j.internal.pretrain;

import java.util.Iterator;
import java.util.OptionalLong;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/** One step for each of the user's batches, read afresh in each epoch. */
record StreamedFeed(Network network, PsdRuntime layer, Batches data) implements Feed {

    @Override
    public OptionalLong stepsPerEpoch() {
        return OptionalLong.empty();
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
                INDArray[] features = data.next();
                return batch -> {
                    INDArray input = network.inputOf(layer, features);
                    layer.spec().layoutOf(input);
                    return layer.requireFinite(layer.kernels().samples(input), batch);
                };
            }
        };
    }
}
