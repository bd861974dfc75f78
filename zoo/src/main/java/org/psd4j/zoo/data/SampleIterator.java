package org.psd4j.zoo.data;

import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.DataSetPreProcessor;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;

/** Samples as DL4J's batches. */
final class SampleIterator implements DataSetIterator {
    private static final long serialVersionUID = 1;

    /** Series are padded to the longest of all, unless that would make them this many times as large. */
    private static final int MOST_PADDING = 4;

    private final boolean padsToShape;
    private final transient Samples samples;
    private final transient IntFunction<int[]> orderOfPass;
    private final int batchSize;
    private final List<String> classNames;
    private @Nullable DataSetPreProcessor preProcessor;
    private int[] order;
    private int pass;
    private int position;

    SampleIterator(Samples samples, int batchSize, List<String> classNames, IntFunction<int[]> orderOfPass) {
        if (batchSize < 1) {
            throw new IllegalArgumentException("The batch size must be at least 1, but got " + batchSize + ".");
        }
        this.samples = samples;
        this.batchSize = batchSize;
        this.classNames = List.copyOf(classNames);
        this.orderOfPass = orderOfPass;
        this.order = orderOfPass.apply(0);
        padsToShape = !samples.hasOwnLengths()
                || samples.input().steps()
                        <= MOST_PADDING
                                * Arrays.stream(samples.lengths()).average().orElse(0);
    }

    @Override
    public boolean hasNext() {
        return position < order.length;
    }

    @Override
    public DataSet next() {
        return next(batchSize);
    }

    @Override
    public DataSet next(int size) {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        int[] rows = Arrays.copyOfRange(order, position, position + Math.min(size, order.length - position));
        rows = padsToShape ? rows : withLittlePadding(rows);
        position += rows.length;
        int[] lengths = Arrays.stream(rows).map(samples::length).toArray();
        int steps = padsToShape
                ? samples.input().steps()
                : Arrays.stream(lengths).max().orElse(1);
        DataSet batch = new DataSet(
                new Batches(samples).padded(rows, samples.type(), false, steps, 0),
                classNames.isEmpty() ? null : samples.select(rows).oneHotLabels(classNames));
        if (Arrays.stream(lengths).anyMatch(length -> length < steps)) {
            float[][] mask = new float[rows.length][steps];
            IntStream.range(0, rows.length).forEach(sample -> Arrays.fill(mask[sample], 0, lengths[sample], 1));
            batch.setFeaturesMaskArray(Nd4j.createFromArray(mask));
        }
        if (preProcessor != null) {
            preProcessor.preProcess(batch);
        }
        return batch;
    }

    /** Ends a batch early where one very long series would make it mostly padding. */
    private int[] withLittlePadding(int[] rows) {
        long longest = 0;
        long total = 0;
        for (int count = 0; count < rows.length; count++) {
            longest = Math.max(longest, samples.length(rows[count]));
            total += samples.length(rows[count]);
            long padded = longest * (count + 1);
            if (padded > MOST_PADDING * total && padded * samples.input().features() > Batches.VALUES) {
                return Arrays.copyOf(rows, count);
            }
        }
        return rows;
    }

    @Override
    public void reset() {
        if (position > 0) {
            order = orderOfPass.apply(++pass);
            position = 0;
        }
    }

    @Override
    public boolean resetSupported() {
        return true;
    }

    /** A prefetching thread would only compete with the kernels for the cores. */
    @Override
    public boolean asyncSupported() {
        return false;
    }

    @Override
    public int inputColumns() {
        return samples.input().values();
    }

    @Override
    public int totalOutcomes() {
        return classNames.size();
    }

    @Override
    public int batch() {
        return batchSize;
    }

    @Override
    public List<String> getLabels() {
        return classNames;
    }

    @Override
    public void setPreProcessor(DataSetPreProcessor preProcessor) {
        this.preProcessor = preProcessor;
    }

    @Override
    public @Nullable DataSetPreProcessor getPreProcessor() {
        return preProcessor;
    }
}
