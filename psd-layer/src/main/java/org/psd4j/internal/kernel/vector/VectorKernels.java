package org.psd4j.internal.kernel.vector;

import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.bytedeco.javacpp.FloatPointer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Workers;

/** The Vector API path. Chunks are small enough for the cache, and run in parallel. */
public record VectorKernels() implements Kernels {
    private static final int CHUNK_VALUES = 1 << 15;

    @Override
    public String name() {
        return "vector";
    }

    @Override
    public DataType dataType() {
        return DataType.FLOAT;
    }

    @Override
    public Matrix read(INDArray array, long offset, int rows, int columns) {
        try {
            return HeapMatrix.copyOf(memoryOf(array, offset, Math.multiplyExact(rows, columns)), rows, columns);
        } finally {
            Reference.reachabilityFence(array);
        }
    }

    @Override
    public Matrix matrix(double[] values, int rows, int columns) {
        HeapMatrix result = new HeapMatrix(rows, columns);
        float[] data = result.data();
        for (int row = 0; row < rows; row++) {
            int at = row * result.stride();
            for (int column = 0; column < columns; column++) {
                data[at + column] = (float) values[row * columns + column];
            }
        }
        return result;
    }

    /** Reads rows in place where it can: an off-heap copy would stay until the next garbage collection. */
    @Override
    public Matrix columns(INDArray matrix, int from, int to) {
        if (matrix.dataType() != DataType.FLOAT || matrix.stride(1) != 1 || matrix.stride(0) != matrix.columns()) {
            return Kernels.super.columns(matrix, from, to);
        }
        HeapMatrix result = new HeapMatrix(matrix.rows(), to - from);
        try {
            for (int row = 0; row < result.rows(); row++) {
                memoryOf(matrix, (long) row * matrix.columns() + from, to - from)
                        .get(result.data(), row * result.stride(), to - from);
            }
        } finally {
            Reference.reachabilityFence(matrix);
        }
        return result;
    }

    @Override
    public Rows borrow(INDArray batch, int from, int to) {
        int width = Math.toIntExact(batch.length() / batch.size(0));
        int length = Math.multiplyExact(to - from, width);
        float[] values = Scratch.INPUTS.atLeast(length);
        try {
            memoryOf(batch, (long) from * width, length).get(values, 0, length);
        } finally {
            Reference.reachabilityFence(batch);
        }
        return new StridedRows(values, to - from, Walk.straight(width), width, Walk.straight(1));
    }

    @Override
    public GradientUpdater<?> updater(IUpdater updater, @Nullable INDArray state, boolean fresh) {
        return state != null && updater.getClass() == Adam.class
                ? new VectorAdam((Adam) updater, state, fresh)
                : updater.instantiate(state, fresh);
    }

    @Override
    public Matrix stack(List<Matrix> parts) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        HeapMatrix result = HeapMatrix.unfilled(
                parts.stream().mapToInt(Matrix::rows).sum(), parts.get(0).columns());
        FloatBuffer values = FloatBuffer.wrap(result.data());
        parts.forEach(part -> values.put(HeapMatrix.dataOf(part)));
        return result;
    }

    @Override
    public int chunkSize(long valuesPerItem) {
        return (int) Math.max(1, CHUNK_VALUES / valuesPerItem);
    }

    @Override
    public void forEachChunk(int items, int chunkSize, Chunk work) {
        Workers.forEachChunk(
                items,
                chunkSize,
                (from, to) -> scoped(() -> {
                    work.run(from, to);
                    return to;
                }));
    }

    @Override
    public <T> T scoped(Supplier<T> work) {
        return Arena.scoped(work);
    }

    @Override
    public <T> T lasting(Supplier<T> work) {
        return Arena.suspended(() -> Kernels.super.lasting(work));
    }

    /** A window on an array's own memory. The caller must keep the array reachable while using it. */
    static FloatBuffer memoryOf(INDArray array, long offset, int length) {
        if (array.dataType() != DataType.FLOAT || offset + length > array.length()) {
            throw new IllegalArgumentException("Floats %d to %d are not within a %s array of %d."
                    .formatted(offset, offset + length, array.dataType(), array.length()));
        }
        FloatPointer start = new FloatPointer(array.data().addressPointer()).getPointer(offset);
        return start.capacity(length).asBuffer();
    }
}
