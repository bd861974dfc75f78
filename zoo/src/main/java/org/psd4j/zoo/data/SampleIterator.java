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
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.psd4j.spi.Series;

/** Samples as DL4J's batches. */
final class SampleIterator implements DataSetIterator {
    private static final long serialVersionUID = 1;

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
        position += rows.length;
        DataSet batch = new DataSet(
                samples.read(rows),
                classNames.isEmpty() ? null : samples.select(rows).oneHotLabels(classNames));
        if (batch.getFeatures().rank() == 3) {
            maskPadding(batch);
        }
        if (preProcessor != null) {
            preProcessor.preProcess(batch);
        }
        return batch;
    }

    /** DL4J marks the end of a shorter series by a mask, where samples have NaN. */
    private static void maskPadding(DataSet batch) {
        int[] lengths = Series.lengths(batch.getFeatures());
        int steps = (int) batch.getFeatures().size(2);
        if (Arrays.stream(lengths).anyMatch(length -> length < steps)) {
            float[][] mask = new float[lengths.length][steps];
            IntStream.range(0, mask.length).forEach(sample -> Arrays.fill(mask[sample], 0, lengths[sample], 1));
            batch.setFeaturesMaskArray(Nd4j.createFromArray(mask));
            BooleanIndexing.replaceWhere(batch.getFeatures(), 0, Conditions.isNan());
        }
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
        return Samples.width(samples.shape());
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
