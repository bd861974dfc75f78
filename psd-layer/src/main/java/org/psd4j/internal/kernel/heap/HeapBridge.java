package org.psd4j.internal.kernel.heap;

import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.bytedeco.javacpp.FloatPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.ArrayBridge;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;

/** Reads ND4J's memory directly, since an off-heap copy would stay until the next garbage collection. */
record HeapBridge() implements ArrayBridge {
    @Override
    public DataType dataType() {
        return DataType.FLOAT;
    }

    @Override
    public Matrix read(INDArray array, long offset, int rows, int columns) {
        HeapMatrix result = HeapMatrix.padded(rows, columns);
        withMemory(array, offset, Math.multiplyExact(rows, columns), result::copyFrom);
        return result;
    }

    @Override
    public boolean canCompare() {
        return true;
    }

    @Override
    public boolean holds(Matrix matrix, INDArray array, long offset) {
        HeapMatrix held = (HeapMatrix) matrix;
        int width = held.columns();
        AtomicBoolean same = new AtomicBoolean(true);
        withMemory(
                array,
                offset,
                held.rows() * width,
                values -> held.inBands((from, to) -> {
                    float[] line = Scratch.LINES.atLeast(width);
                    for (int row = from; row < to && same.get(); row++) {
                        values.get(row * width, line, 0, width);
                        if (!Arrays.equals(
                                line, 0, width, held.data(), row * held.stride(), row * held.stride() + width)) {
                            same.set(false);
                        }
                    }
                }));
        return same.get();
    }

    @Override
    public Matrix columns(INDArray matrix, int from, int to) {
        if (matrix.dataType() != DataType.FLOAT || matrix.stride(1) != 1 || matrix.stride(0) != matrix.columns()) {
            return ArrayBridge.super.columns(matrix, from, to);
        }
        HeapMatrix result = new HeapMatrix(matrix.rows(), to - from);
        for (int row = 0; row < result.rows(); row++) {
            int at = row * result.stride();
            withMemory(
                    matrix,
                    (long) row * matrix.columns() + from,
                    to - from,
                    values -> values.get(result.data(), at, to - from));
        }
        return result;
    }

    /** Whole samples need no padding as the left side of a product, so they go into a buffer in one copy. */
    @Override
    public Rows patches(INDArray batch, int from, int to, Window window) {
        if (!window.isWhole()) {
            return ArrayBridge.super.patches(batch, from, to, window);
        }
        int width = window.patchSize();
        int length = Math.multiplyExact(to - from, width);
        float[] buffer = Scratch.INPUTS.atLeast(length);
        withMemory(batch, (long) from * width, length, values -> values.get(buffer, 0, length));
        return new StridedRows(buffer, to - from, Strides.straight(width), width, Strides.straight(1));
    }

    /** Lends out a stretch of an array's own memory. */
    static void withMemory(INDArray array, long offset, int length, Consumer<FloatBuffer> work) {
        if (array.dataType() != DataType.FLOAT || offset + length > array.length()) {
            throw new IllegalArgumentException("Floats %d to %d are not within a %s array of %d."
                    .formatted(offset, offset + length, array.dataType(), array.length()));
        }
        try {
            work.accept(new FloatPointer(array.data().addressPointer())
                    .getPointer(offset)
                    .capacity(length)
                    .asBuffer());
        } finally {
            Reference.reachabilityFence(array);
        }
    }
}
