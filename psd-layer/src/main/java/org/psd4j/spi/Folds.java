package org.psd4j.spi;

import java.nio.DoubleBuffer;
import java.util.HashMap;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * Folds for cross-validation that keep each group of samples together. A held-out sample whose copy was trained on
 * measures memory, not accuracy.
 */
public final class Folds {
    /** Samples are copied about this many values at a time, so that wide features are never copied whole. */
    private static final int BLOCK_VALUES = 1 << 18;

    /** The odd multiplier of Fibonacci hashing, 2⁶⁴ divided by the golden ratio. */
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private Folds() {}

    /**
     * Groups equal samples by a 64-bit hash of their values, which is the same in whatever batch they come.
     *
     * @param batch [samples, ...]
     * @return a group for each sample
     */
    public static long[] groupEqualSamples(INDArray batch) {
        long[] groups = new long[Math.toIntExact(batch.size(0))];
        long width = batch.length() / groups.length;
        int perBlock = (int) Math.max(1, BLOCK_VALUES / width);
        for (int from = 0; from < groups.length; from += perBlock) {
            int to = Math.min(groups.length, from + perBlock);
            INDArray block = batch.get(NDArrayIndex.interval(from, to));
            try (INDArray copy = Nd4j.createUninitializedDetached(DataType.DOUBLE, 'c', block.shape())) {
                DoubleBuffer values = copy.assign(block).data().asNioDouble();
                for (int sample = from; sample < to; sample++) {
                    groups[sample] = hash(values, width);
                }
            }
        }
        return groups;
    }

    /**
     * Gives each group, at its first sample, to the fold that has the fewest samples of that sample's stratum. Groups
     * of one are thus dealt out in turn within each stratum.
     *
     * @param groups a group for each sample, as any number
     * @param strata a stratum for each sample, such as its class
     * @return each sample's fold, from 0 to {@code folds - 1}
     */
    public static int[] assign(long[] groups, int[] strata, int folds) {
        Map<Long, Integer> groupSizes = new HashMap<>();
        for (long group : groups) {
            groupSizes.merge(group, 1, Integer::sum);
        }
        Map<Integer, int[]> foldSizes = new HashMap<>();
        Map<Long, Integer> foldOfGroup = new HashMap<>();
        int[] assigned = new int[groups.length];
        for (int sample = 0; sample < groups.length; sample++) {
            int[] sizes = foldSizes.computeIfAbsent(strata[sample], stratum -> new int[folds]);
            assigned[sample] = foldOfGroup.computeIfAbsent(groups[sample], group -> {
                int smallest = 0;
                for (int fold = 1; fold < folds; fold++) {
                    smallest = sizes[fold] < sizes[smallest] ? fold : smallest;
                }
                sizes[smallest] += groupSizes.getOrDefault(group, 0);
                return smallest;
            });
        }
        return assigned;
    }

    private static long hash(DoubleBuffer values, long count) {
        long hash = 0;
        for (long i = 0; i < count; i++) {
            // Adding zero turns −0 into 0. As doubles, small whole numbers differ only in their high bits, so the
            // hash folds those into its low bits.
            long mixed = hash ^ Double.doubleToLongBits(values.get() + 0.0);
            mixed = (mixed ^ (mixed >>> 32)) * MULTIPLIER;
            hash = (mixed ^ (mixed >>> 29)) * MULTIPLIER + 1;
        }
        return hash;
    }
}
