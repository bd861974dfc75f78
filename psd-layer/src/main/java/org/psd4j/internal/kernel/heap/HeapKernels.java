package org.psd4j.internal.kernel.heap;

import java.nio.FloatBuffer;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Chunks;
import org.psd4j.internal.kernel.Jvm;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Memory;
import org.psd4j.internal.kernel.SparseKernels;
import org.psd4j.spi.Workers;

/** The heap path. Chunks are small enough for the cache, and run in parallel. */
public record HeapKernels() implements Kernels, Chunks {
    private static final int CHUNK_VALUES = 1 << 15;

    @Override
    public String name() {
        return Jvm.hasVectors() ? "vector" : "plain";
    }

    @Override
    public DataType dataType() {
        return DataType.FLOAT;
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
    public Chunks chunks() {
        return this;
    }

    @Override
    public Memory memory() {
        return Arena.MEMORY;
    }

    @Override
    public ArrayBridge arrays() {
        return new HeapBridge();
    }

    @Override
    public SparseKernels sparse() {
        return new HeapSparse();
    }

    @Override
    public boolean runInParallel() {
        return true;
    }

    @Override
    public int size(long valuesPerItem) {
        return (int) Math.max(1, CHUNK_VALUES / valuesPerItem);
    }

    @Override
    public void forEach(int items, int chunkSize, Workers.Chunk work) {
        Workers.forEachChunk(items, chunkSize, (from, to) -> memory().run(() -> work.run(from, to)));
    }
}
