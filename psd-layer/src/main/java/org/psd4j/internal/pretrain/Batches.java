package org.psd4j.internal.pretrain;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.dataset.api.iterator.MultiDataSetIterator;
import org.nd4j.shade.guava.collect.Iterators;

/** The features of either kind of DL4J iterator, pass after pass. */
public final class Batches {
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
        return new Batches(
                data,
                batch -> features(batch.getFeatures(), batch.getFeaturesMaskArrays()),
                data.resetSupported() ? data::reset : null);
    }

    /** The features of one batch. */
    public static INDArray[] features(DataSet batch) {
        return features(new INDArray[] {batch.getFeatures()}, new INDArray[] {batch.getFeaturesMaskArray()});
    }

    private static INDArray[] features(INDArray[] features, INDArray @Nullable [] masks) {
        if (masks != null && Arrays.stream(masks).anyMatch(Objects::nonNull)) {
            throw new IllegalArgumentException(
                    "Pretraining cannot use feature masks. Leave the masked values out of the data.");
        }
        return features;
    }

    void requirePasses(int needed, String data) {
        if (needed > 1 && reset == null) {
            throw new IllegalArgumentException(
                    "Pretraining needs %d passes over the %s, but its iterator cannot be reset."
                            .formatted(needed, data));
        }
    }

    /** Keeps a checksum of all that is read from now on. */
    void track() {
        checksum = new CRC32C();
    }

    long checksum() {
        return checksum == null ? 0 : checksum.getValue();
    }

    int passes() {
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
    void skipPasses(int count) {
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
                INDArray copy = array.dup('c');
                try {
                    checksum.update(copy.data().asNio().rewind());
                } finally {
                    Reference.reachabilityFence(copy);
                }
            }
        }
        return features;
    }

    /** The last batch's place in its pass, from 1. */
    long number() {
        return number;
    }
}
