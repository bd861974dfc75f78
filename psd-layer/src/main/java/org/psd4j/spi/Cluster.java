package org.psd4j.spi;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Data on many machines, and a way to run tasks there. {@code PsdPretrainer} supplies the tasks and the mathematics;
 * an implementation only moves opaque samples and results. No result may depend on how the data is partitioned, or on
 * retries.
 */
public interface Cluster {
    /** {@return how many tasks may run at once} */
    int workers();

    /** {@return how many inputs the data holds, which is at least 1} */
    long inputs();

    /** {@return a checksum of the data that does not depend on its order} */
    long checksum();

    /**
     * Draws samples from every batch of the data, deals them into blocks by their keys, and keeps each block in the
     * order of those keys.
     *
     * @return the blocks, which the caller must close
     */
    Blocks deal(Sampler sampler, int blocks);

    /** One input, patch or crop to train on, under a random key. */
    record Sample(long key, byte[] values) {}

    /** Draws samples on a worker. One thread uses a copy at a time. */
    interface Sampler extends Serializable {
        /**
         * Draws from one batch, whose {@code hash} must follow from its values alone.
         *
         * @return the samples, each with its key
         */
        List<Sample> draw(INDArray[] features, long hash);
    }

    /**
     * Work on one block's samples.
     *
     * @param <R> its result
     */
    interface Task<R extends Serializable> extends Serializable {
        /** {@return the result for one block's samples} */
        R run(Iterator<byte[]> samples);

        /**
         * Combines the results of neighbouring blocks, or of earlier merges, given in order.
         *
         * @return their combined result
         */
        R merge(List<R> results);
    }

    /** Samples that wait on the workers until this is closed. */
    interface Blocks extends AutoCloseable {
        /** {@return the blocks that hold any sample, in ascending order} */
        List<Integer> filled();

        /**
         * Runs the task on each of these blocks, and merges the results in an order that only the blocks decide.
         *
         * @return the merged result
         */
        <R extends Serializable> R run(List<Integer> blocks, Task<R> task);

        @Override
        void close();
    }
}
