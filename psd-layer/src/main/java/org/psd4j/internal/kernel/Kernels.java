package org.psd4j.internal.kernel;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.IUpdater;

/** One kernel path: it makes matrices, and decides how work on them is cut up and run. */
public interface Kernels {

    /** Work on the items {@code from} up to {@code to}. */
    @FunctionalInterface
    interface Chunk {
        void run(int from, int to);
    }

    /** Work on the items {@code from} up to {@code to} that has a result. */
    @FunctionalInterface
    interface ChunkFunction<T> {
        T apply(int from, int to);
    }

    /** Returns the path that serves arrays of the given type. */
    static Kernels forType(DataType type) {
        return KernelChoice.forType(type);
    }

    String name();

    /** The type that arithmetic is done in: FLOAT or DOUBLE. */
    DataType dataType();

    /** Copies values, in row order, out of a {@link #contiguous} array. */
    Matrix read(INDArray array, long offset, int rows, int columns);

    /** Makes a matrix of values in row order. */
    Matrix matrix(double[] values, int rows, int columns);

    /** Puts the rows of several matrices one after another. */
    Matrix stack(List<Matrix> parts);

    /** How many items of the given size make a chunk. It never depends on the thread count. */
    int chunkSize(long valuesPerItem);

    /** Runs every chunk, perhaps in parallel, each in a {@link #scoped scope} of its own. */
    void forEachChunk(int items, int chunkSize, Chunk work);

    /** Runs work whose matrices may be freed when it ends, apart from {@link Matrix#detached detached} ones. */
    <T> T scoped(Supplier<T> work);

    /** Runs work whose matrices and arrays outlive any scope or workspace that is open. */
    default <T> T lasting(Supplier<T> work) {
        try (MemoryWorkspace ignored = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return work.get();
        }
    }

    /** Like {@link #forEachChunk}, and returns the results in order. */
    default <T> List<T> mapChunks(int items, int chunkSize, ChunkFunction<T> work) {
        Map<Integer, T> results = Collections.synchronizedMap(new TreeMap<>());
        forEachChunk(items, chunkSize, (from, to) -> results.put(from, work.apply(from, to)));
        return List.copyOf(results.values());
    }

    /** Copies samples {@code from} up to {@code to} of a {@link #contiguous} batch, one sample a row. */
    default Matrix samples(INDArray batch, int from, int to) {
        int width = Math.toIntExact(batch.length() / batch.size(0));
        return read(batch, (long) from * width, to - from, width);
    }

    /** Like {@link #samples(INDArray, int, int)}, but valid only until this thread next borrows. */
    default Rows borrow(INDArray batch, int from, int to) {
        return samples(batch, from, to);
    }

    /** Returns DL4J's own updater on this state, or a faster one with the same arithmetic and state. */
    default GradientUpdater<?> updater(IUpdater updater, @Nullable INDArray state, boolean fresh) {
        return updater.instantiate(state, fresh);
    }

    /** Copies any batch, one sample a row. */
    default Matrix samples(INDArray batch) {
        return samples(contiguous(batch), 0, Math.toIntExact(batch.size(0)));
    }

    /** Copies some columns of a matrix. */
    default Matrix columns(INDArray matrix, int from, int to) {
        return samples(matrix.get(NDArrayIndex.all(), NDArrayIndex.interval(from, to)));
    }

    default Matrix row(double[] values) {
        return matrix(values, 1, values.length);
    }

    /** Returns the array itself if it has this path's type and lies in row order without gaps, or else such a copy. */
    default INDArray contiguous(INDArray array) {
        INDArray typed = array.castTo(dataType());
        long expected = 1;
        for (int axis = typed.rank() - 1; axis >= 0; axis--) {
            if (typed.size(axis) > 1 && (typed.stride(axis) != expected || typed.ordering() != 'c')) {
                return typed.dup('c');
            }
            expected *= typed.size(axis);
        }
        return typed;
    }

    /** Copies a matrix into a new array. */
    default INDArray toArray(Matrix matrix) {
        INDArray array = Nd4j.createUninitialized(dataType(), matrix.rows(), matrix.columns());
        matrix.writeTo(array, 0);
        return array;
    }
}
