package org.psd4j.zoo.data;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Where the values of samples come from.
 *
 * @param reader gives the chosen rows as FLOAT or DOUBLE, in any shape that has one row for each
 * @param precision UINT8 for pixels and other bytes, DOUBLE if floats cannot hold the values, and otherwise FLOAT
 * @param fill what the reader puts in place of each feature's missing values, or null if it refuses them
 * @param hop the rows between neighbouring windows of a log, or 0 for other samples
 * @param closer releases the files behind the reader
 */
record Storage(
        BiFunction<int[], DataType, INDArray> reader,
        DataType precision,
        double @Nullable [] fill,
        int hop,
        Runnable closer) {

    static Storage withoutFiles(BiFunction<int[], DataType, INDArray> reader, DataType precision) {
        return new Storage(reader, precision, null, 0, () -> {});
    }

    Storage withReader(BiFunction<int[], DataType, INDArray> other) {
        return new Storage(other, precision, fill, hop, closer);
    }
}
