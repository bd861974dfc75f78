package org.psd4j.internal.layer;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** A PSD layer's parameters, in the order of its flat array. Saved models depend on both keys and order. */
public enum Param {
    FILTERS("W"),
    BIAS("b"),
    GAIN("gain"),
    DICTIONARY("dictionary"),
    /** The gain as pretraining left it. Where the gain differs, the predictor has since been fine-tuned. */
    PRETRAINED_GAIN("pretrainedGain"),
    LAMBDA("lambda"),
    SCALE("scale");

    /** The parameters of {@code Weights.parts}, in its order. */
    static final List<Param> WEIGHTS = List.of(FILTERS, BIAS, GAIN, DICTIONARY);

    private final String key;

    Param(String key) {
        this.key = key;
    }

    public String key() {
        return key;
    }

    /** Whether supervised training moves the parameter with this key. */
    public static boolean isPredictor(String key) {
        return key.equals(FILTERS.key) || key.equals(BIAS.key) || key.equals(GAIN.key);
    }

    int rows(LayerSpec spec) {
        return this == FILTERS || this == DICTIONARY ? spec.units() : 1;
    }

    int columns(LayerSpec spec) {
        return switch (this) {
            case FILTERS, DICTIONARY -> spec.inputs();
            case BIAS, GAIN, PRETRAINED_GAIN -> spec.units();
            case LAMBDA, SCALE -> 1;
        };
    }

    long start(LayerSpec spec) {
        return ordinal() == 0 ? 0 : values()[ordinal() - 1].end(spec);
    }

    long end(LayerSpec spec) {
        return start(spec) + (long) rows(spec) * columns(spec);
    }

    /** This parameter's stretch of a flat array, as a vector. */
    INDArray within(INDArray flat, LayerSpec spec) {
        return flat.reshape(flat.length()).get(NDArrayIndex.interval(start(spec), end(spec)));
    }
}
