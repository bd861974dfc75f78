package org.psd4j.internal.kernel;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;

/** One kernel path: a way to hold matrices and do arithmetic on them. */
public interface Kernels {
    /** Returns the path that serves arrays of the given type. */
    static Kernels forType(DataType type) {
        return KernelChoice.forType(type);
    }

    String name();

    /** The type that arithmetic is done in: FLOAT or DOUBLE. */
    DataType dataType();

    /** Makes a matrix of values in row order. */
    Matrix matrix(double[] values, int rows, int columns);

    default Matrix row(double[] values) {
        return matrix(values, 1, values.length);
    }

    default Matrix filled(int rows, int columns, double value) {
        return matrix(Vectors.generate(rows * columns, any -> value), rows, columns);
    }

    /** Puts the rows of several matrices one after another. */
    Matrix stack(List<Matrix> parts);

    Chunks chunks();

    Memory memory();

    ArrayBridge arrays();

    SparseKernels sparse();
}
