package org.psd4j.internal.layer;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.internal.training.Weights;

/**
 * One parameter's place in a layer's flat array. Saved models depend on both keys and order.
 *
 * @param start how many values come before it
 */
public record Param(String key, long start, int rows, int columns) {
    public static final String FILTERS = "W";
    public static final String BIAS = "b";
    public static final String GAIN = "gain";
    public static final String DICTIONARY = "dictionary";

    /** The gain as pretraining left it. Where the gain differs, the predictor has since been fine-tuned. */
    static final String PRETRAINED_GAIN = "pretrainedGain";

    static final String LAMBDA = "lambda";
    static final String SCALE = "scale";

    static final String PATCH_FLOOR = "patchFloor";
    static final String INPUT_MEAN = "inputMean";
    static final String WHITENING = "whitening";
    static final String COLOURING = "colouring";

    /**
     * All of a layer's parameters by key, in order: the seven that every layer has, its predictor's extras, and those
     * of its {@link SampleSpace}.
     */
    public static Map<String, Param> of(LayerSpec spec) {
        Map<String, Param> all = new LinkedHashMap<>();
        int units = spec.units();
        int length = spec.geometry().atomLength();
        append(all, FILTERS, units, length);
        append(all, BIAS, 1, units);
        append(all, GAIN, 1, units);
        append(all, DICTIONARY, units, length);
        append(all, PRETRAINED_GAIN, 1, units);
        append(all, LAMBDA, 1, 1);
        append(all, SCALE, 1, 1);
        spec.objective().predictor().extras().forEach(extra -> append(all, extra.key(), extra.rows(), units));
        if (spec.normalizesPatches()) {
            append(all, PATCH_FLOOR, 1, 1);
        }
        if (spec.whitens()) {
            append(all, INPUT_MEAN, 1, length);
            append(all, WHITENING, length, length);
            append(all, COLOURING, length, length);
        }
        return all;
    }

    /** Whether supervised training moves the parameter with this key. */
    public static boolean isPredictor(String key) {
        return (isLearnt(key) && !key.equals(DICTIONARY)) || key.equals(PATCH_FLOOR);
    }

    /** Whether the parameter with this key is one of the {@link Weights#parts}. */
    static boolean isLearnt(String key) {
        return !key.equals(PRETRAINED_GAIN) && !key.equals(LAMBDA) && !key.equals(SCALE) && !isEstimated(key);
    }

    /** Whether the parameter with this key belongs to the {@link SampleSpace}. */
    static boolean isEstimated(String key) {
        return List.of(PATCH_FLOOR, INPUT_MEAN, WHITENING, COLOURING).contains(key);
    }

    public long length() {
        return (long) rows * columns;
    }

    /** This parameter's stretch of a flat array, as a vector. */
    INDArray within(INDArray flat) {
        return flat.reshape(flat.length()).get(NDArrayIndex.interval(start, start + length()));
    }

    private static void append(Map<String, Param> all, String key, int rows, int columns) {
        all.put(
                key,
                new Param(key, all.values().stream().mapToLong(Param::length).sum(), rows, columns));
    }
}
