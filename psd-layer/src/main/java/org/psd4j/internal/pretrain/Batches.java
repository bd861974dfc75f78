package org.psd4j.internal.pretrain;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.dataset.api.iterator.MultiDataSetIterator;
import org.nd4j.shade.guava.collect.Iterators;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/** The features of either kind of DL4J iterator, pass after pass. */
public final class Batches implements Source {
    private final Iterator<INDArray[]> source;
    private final @Nullable Runnable reset;
    private @Nullable CRC32C checksum;
    private int passes;
    private long number;

    private <T> Batches(Iterator<T> source, Function<T, INDArray[]> features, @Nullable Runnable reset) {
        this.source = Iterators.transform(source, features::apply);
        this.reset = reset;
    }

    public static Batches of(DataSetIterator data) {
        return new Batches(data, Batches::features, data.resetSupported() ? data::reset : null);
    }

    public static Batches of(MultiDataSetIterator data) {
        return new Batches(data, Batches::features, data.resetSupported() ? data::reset : null);
    }

    /** The features of one batch. */
    public static INDArray[] features(DataSet batch) {
        return features(new INDArray[] {batch.getFeatures()}, new INDArray[] {batch.getFeaturesMaskArray()});
    }

    /** The features of one batch. */
    public static INDArray[] features(MultiDataSet batch) {
        return features(batch.getFeatures(), batch.getFeaturesMaskArrays());
    }

    private static INDArray[] features(INDArray[] features, INDArray @Nullable [] masks) {
        if (masks != null && Arrays.stream(masks).anyMatch(Objects::nonNull)) {
            throw new IllegalArgumentException(
                    "Pretraining cannot use feature masks. Leave the masked values out of the data.");
        }
        return features;
    }

    @Override
    public void requireEnoughFor(Network network, List<PsdRuntime> plan, Settings settings) {
        requirePasses(
                plan.stream()
                        .mapToInt(layer -> isSampled(network, layer, settings) ? 1 : settings.epochs())
                        .sum(),
                "data");
    }

    @Override
    public Feed open(Network network, PsdRuntime layer, Settings settings) {
        return isSampled(network, layer, settings)
                ? SampledFeed.collect(network, layer, this, settings.sampleSize(), settings.batchSize())
                : new StreamedFeed(network, layer, this);
    }

    /**
     * Images are decoded, and lower layers run, only once: their patches or outputs are sampled in one pass, and the
     * epochs go over that sample. Otherwise each of the user's batches is one step.
     */
    private static boolean isSampled(Network network, PsdRuntime layer, Settings settings) {
        return layer.spec().conv() != null || (network.isUpper(layer) && settings.epochs() > 1);
    }

    @Override
    public String fingerprint() {
        return "";
    }

    @Override
    public boolean hasLongSteps() {
        return false;
    }

    void requirePasses(int needed, String data) {
        if (needed > 1 && reset == null) {
            throw new IllegalArgumentException(
                    "Pretraining needs %d passes over the %s, but its iterator cannot be reset."
                            .formatted(needed, data));
        }
    }

    @Override
    public void track() {
        checksum = new CRC32C();
    }

    @Override
    public long checksum() {
        return checksum == null ? 0 : checksum.getValue();
    }

    @Override
    public int passes() {
        return passes;
    }

    void startPass() {
        if (reset != null) {
            reset.run();
        }
        if (!source.hasNext()) {
            throw new IllegalArgumentException("There is nothing to pretrain on: the iterator gave no batches.");
        }
        passes++;
        number = 0;
    }

    /** Reads whole passes without using them, which also brings an iterator that reshuffles to where it was. */
    @Override
    public void skipPasses(int count) {
        for (int pass = 0; pass < count; pass++) {
            startPass();
            while (hasNext()) {
                next();
            }
        }
    }

    boolean hasNext() {
        return source.hasNext();
    }

    INDArray[] next() {
        INDArray[] features = source.next();
        number++;
        if (checksum != null) {
            for (INDArray array : features) {
                withBytes(array, checksum::update);
            }
        }
        return features;
    }

    /** Lends out the bytes of an array's values, in row order. */
    public static void withBytes(INDArray array, Consumer<ByteBuffer> reader) {
        INDArray copy = array.dup('c');
        try {
            reader.accept(copy.data().asNio().rewind());
        } finally {
            Reference.reachabilityFence(copy);
        }
    }

    /** The last batch's place in its pass, from 1. */
    long number() {
        return number;
    }
}
