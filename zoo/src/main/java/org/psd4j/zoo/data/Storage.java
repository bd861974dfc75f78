package org.psd4j.zoo.data;

import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Where the values of samples come from.
 *
 * @param precision UINT8 for pixels and other bytes, DOUBLE if floats cannot hold the values, and otherwise FLOAT
 * @param fill what the reader puts in place of each feature's missing values, or null if it refuses them
 * @param length the steps of each series, or null if every sample has the full shape
 * @param closer releases the files behind the reader
 * @param progress hears how far a long pass has come
 */
record Storage(
        Reader reader,
        DataType precision,
        double @Nullable [] fill,
        @Nullable IntUnaryOperator length,
        Runnable closer,
        Consumer<String> progress) {

    Storage(
            Reader reader,
            DataType precision,
            double @Nullable [] fill,
            @Nullable IntUnaryOperator length,
            Runnable closer) {
        this(reader, precision, fill, length, closer, message -> {});
    }

    /** Reads samples that are equally long. It never pads them, so a NaN is always a missing value. */
    interface Reader {
        /**
         * Returns the samples as FLOAT or DOUBLE, in any shape that has one row for each.
         *
         * @param gaps whether missing values stay NaN instead of being filled in
         */
        INDArray read(int[] rows, DataType as, boolean gaps);
    }

    static Storage withoutFiles(Reader reader, DataType precision) {
        return new Storage(reader, precision, null, null, () -> {});
    }

    Storage with(Reader other, @Nullable IntUnaryOperator lengths) {
        return new Storage(other, precision, fill, lengths, closer, progress);
    }

    Storage reportingTo(Consumer<String> messages) {
        return new Storage(reader, precision, fill, length, closer, messages);
    }
}
