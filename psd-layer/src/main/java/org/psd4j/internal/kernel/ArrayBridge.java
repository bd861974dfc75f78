package org.psd4j.internal.kernel;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Copies between a kernel path's matrices and ND4J's arrays. */
public interface ArrayBridge {
    /** The type of the arrays that it reads fastest and makes. */
    DataType dataType();

    /** Copies values, in row order, out of a {@link #contiguous} array. */
    Matrix read(INDArray array, long offset, int rows, int columns);

    /** Copies samples {@code from} up to {@code to} of a {@link #contiguous} batch, one sample a row. */
    default Matrix samples(INDArray batch, int from, int to) {
        int width = Math.toIntExact(batch.length() / batch.size(0));
        return read(batch, (long) from * width, to - from, width);
    }

    /** Copies any batch, one sample a row. */
    default Matrix samples(INDArray batch) {
        return samples(contiguous(batch), 0, Math.toIntExact(batch.size(0)));
    }

    /** The patches of some samples of a {@link #contiguous} batch, valid until this thread next asks for any. */
    default Rows patches(INDArray batch, int from, int to, Window window) {
        return samples(batch, from, to).patches(window);
    }

    /** Whether {@link #holds} can ever be true. */
    default boolean canCompare() {
        return false;
    }

    /** Whether a matrix is known to hold just what {@link #read} would give for its shape, which is cheap to tell. */
    default boolean holds(Matrix matrix, INDArray array, long offset) {
        return false;
    }

    /** Copies some columns of a matrix. */
    default Matrix columns(INDArray matrix, int from, int to) {
        return samples(matrix.get(NDArrayIndex.all(), NDArrayIndex.interval(from, to)));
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
