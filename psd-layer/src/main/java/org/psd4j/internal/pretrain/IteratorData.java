package org.psd4j.internal.pretrain;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.dataset.api.iterator.MultiDataSetIterator;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.spi.Features;

/** The features of either kind of DL4J iterator, pass after pass. */
public final class IteratorData implements TrainingData {
    private final BooleanSupplier hasNext;
    private final Supplier<Batch> next;
    private final @Nullable Runnable reset;
    private @Nullable CRC32C checksum;
    private int passes;
    private long number;

    /** One array for each input, and its masks if it has any. */
    @SuppressWarnings("ArrayRecordComponent")
    record Batch(INDArray[] features, INDArray @Nullable [] masks) {
        Network.Input inputOf(Network network, PsdRuntime layer) {
            if (masks == null || Arrays.stream(masks).allMatch(Objects::isNull)) {
                return new Network.Input(network.inputOf(layer, features), null);
            }
            Network.Input input = network.inputOf(layer, features, masks);
            if (input.mask() != null && layer.spec().marksGaps(input.mask())) {
                return new Network.Input(Gaps.marked(input.values(), input.mask()), null);
            }
            if (input.mask() != null && !layer.spec().geometry().masksPositions()) {
                throw new IllegalArgumentException(Features.NO_MASKS);
            }
            return input;
        }
    }

    private <T> IteratorData(Iterator<T> source, Function<T, Batch> features, @Nullable Runnable reset) {
        this.hasNext = source::hasNext;
        this.next = () -> features.apply(source.next());
        this.reset = reset;
    }

    public static IteratorData of(DataSetIterator data) {
        return new IteratorData(
                data,
                batch -> new Batch(new INDArray[] {batch.getFeatures()}, new INDArray[] {batch.getFeaturesMaskArray()}),
                data.resetSupported() ? data::reset : null);
    }

    public static IteratorData of(MultiDataSetIterator data) {
        return new IteratorData(
                data,
                batch -> new Batch(batch.getFeatures(), batch.getFeaturesMaskArrays()),
                data.resetSupported() ? data::reset : null);
    }

    @Override
    public void requireEnoughFor(Network network, List<PsdRuntime> plan, Settings settings) {
        requirePasses(
                plan.stream()
                        .mapToInt(layer -> isSampled(network, layer, settings) ? 1 : streamedPasses(layer, settings))
                        .sum(),
                "data");
    }

    @Override
    public StepSequence open(Network network, PsdRuntime layer, Settings settings) {
        return isSampled(network, layer, settings)
                ? SampledSteps.collect(network, layer, this, settings.sampleSize(), settings.batchSize())
                : new StreamedSteps(network, layer, this, settings.batchesPerEpoch());
    }

    /**
     * Images are decoded, and lower layers run, only once: their patches or outputs are sampled in one pass, and the
     * epochs go over that sample. Otherwise each of the user's batches is one step.
     */
    private static boolean isSampled(Network network, PsdRuntime layer, Settings settings) {
        return !layer.spec().geometry().codesWholeInputs() || (network.isUpper(layer) && settings.epochs() > 1);
    }

    private static int streamedPasses(PsdRuntime layer, Settings settings) {
        return settings.epochs() + (settings.estimatesSpace(layer) ? 1 : 0);
    }

    void requirePasses(int needed, String data) {
        if (needed > 1 && reset == null) {
            throw new IllegalArgumentException(
                    "Pretraining needs %d passes over the %s, but its iterator cannot be reset."
                            .formatted(needed, data));
        }
    }

    @Override
    public void startChecksum() {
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
        if (!hasNext()) {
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
        return hasNext.getAsBoolean();
    }

    Batch next() {
        Batch batch = next.get();
        number++;
        if (checksum != null) {
            for (INDArray array : batch.features()) {
                checksum.update(Features.bytes(array));
            }
        }
        return batch;
    }

    /** The last batch's place in its pass, from 1. */
    long number() {
        return number;
    }
}
