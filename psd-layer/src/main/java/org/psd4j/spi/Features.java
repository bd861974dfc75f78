package org.psd4j.spi;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;

/** The inputs that pretraining takes from DL4J's two kinds of batch. */
public final class Features {
    /** The message with which masks are refused. */
    public static final String NO_MASKS = "Pretraining cannot use feature masks, except in a Conv1dPsdLayer in one JVM."
            + " Leave the masked values out of the data.";

    private Features() {}

    /**
     * Takes the input of a batch.
     *
     * @return an array that holds its one input
     * @throws IllegalArgumentException if it has a feature mask
     */
    public static INDArray[] of(DataSet batch) {
        return unmasked(new INDArray[] {batch.getFeatures()}, new INDArray[] {batch.getFeaturesMaskArray()});
    }

    /**
     * Takes the inputs of a batch.
     *
     * @return one array for each input
     * @throws IllegalArgumentException if any has a feature mask
     */
    public static INDArray[] of(MultiDataSet batch) {
        return unmasked(batch.getFeatures(), batch.getFeaturesMaskArrays());
    }

    /** {@return an array's values in row order, in its own type and the machine's byte order} */
    public static byte[] bytes(INDArray array) {
        INDArray copy = array.dup('c');
        try {
            byte[] bytes =
                    new byte[Math.toIntExact(copy.length() * copy.dataType().width())];
            copy.data().asNio().get(0, bytes);
            return bytes;
        } finally {
            Reference.reachabilityFence(copy);
        }
    }

    private static INDArray[] unmasked(INDArray[] features, INDArray @Nullable [] masks) {
        if (masks != null && Arrays.stream(masks).anyMatch(Objects::nonNull)) {
            throw new IllegalArgumentException(NO_MASKS);
        }
        return features;
    }
}
