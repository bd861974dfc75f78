package org.psd4j.internal.kernel;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.psd4j.spi.Workers;

/** How a kernel path cuts work up and runs it. */
public interface Chunks {
    /** Work on the items {@code from} up to {@code to} that has a result. */
    @FunctionalInterface
    interface ChunkFunction<T> {
        T apply(int from, int to);
    }

    /** How many items of the given size make a chunk. It never depends on the thread count. */
    int size(long valuesPerItem);

    /** Whether chunks share the library's threads, so that cutting work up can make it faster. */
    boolean runInParallel();

    /** Runs every chunk, perhaps in parallel, each in a {@link Memory#scoped scope} of its own. */
    void forEach(int items, int chunkSize, Workers.Chunk work);

    /** Like {@link #forEach}, and returns the results in order. */
    default <T> List<T> map(int items, int chunkSize, ChunkFunction<T> work) {
        Map<Integer, T> results = Collections.synchronizedMap(new TreeMap<>());
        forEach(items, chunkSize, (from, to) -> results.put(from, work.apply(from, to)));
        return List.copyOf(results.values());
    }
}
