package org.psd4j;

import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.layer.TransformRuntime;
import org.psd4j.internal.stage.ContrastNormalization;
import org.psd4j.internal.stage.Transform;

/**
 * Local contrast normalisation across all maps. It subtracts the Gaussian-weighted local mean, then divides by the
 * larger of the local deviation and its mean over the image. Sizes stay as they are, and a flat image gives zeros.
 */
public final class ContrastNormalizationLayer extends MapsLayer {
    private static final long serialVersionUID = 1;

    private final int window;

    /**
     * Makes a layer whose output has the shape of its input, [batch, channels, height, width] or NHWC.
     *
     * @param window the side of the Gaussian window, such as 9, which reaches two deviations from its centre
     * @throws IllegalArgumentException unless the window is odd and at least 3
     */
    @JsonCreator
    public ContrastNormalizationLayer(@JsonProperty("window") int window) {
        this.window = new ContrastNormalization(window).size();
    }

    /** {@return the side of the Gaussian window} */
    public int getWindow() {
        return window;
    }

    @Override
    Transform transform() {
        return new ContrastNormalization(window);
    }

    @Override
    TransformRuntime.Shapes shapes(long[] input) {
        return new TransformRuntime.Shapes(layoutOf(input), layoutOf(input), input);
    }
}
