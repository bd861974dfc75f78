package org.psd4j.internal.pretrain;

import java.util.Iterator;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/** One layer's training samples, step by step. */
interface Feed {

    /** How many steps an epoch has, if that is known before the first has ended. */
    OptionalLong stepsPerEpoch();

    /** Starts an epoch. */
    Iterator<Step> epoch(int epoch);

    /** A step's samples, which cost nothing until they are asked for. */
    interface Step {
        Matrix samples(Supplier<String> batch);
    }

    /**
     * Images are decoded, and lower layers run, only once: their patches or outputs are sampled in one pass, and the
     * epochs go over that sample. Otherwise each of the user's batches is one step.
     */
    static boolean isSampled(Network network, PsdRuntime layer, Settings settings) {
        return layer.spec().conv() != null || (network.isUpper(layer) && settings.epochs() > 1);
    }

    static Feed open(Network network, PsdRuntime layer, Batches data, Settings settings) {
        if (isSampled(network, layer, settings)) {
            return SampledFeed.collect(network, layer, data, settings.sampleSize(), settings.batchSize());
        }
        return new StreamedFeed(network, layer, data);
    }
}
