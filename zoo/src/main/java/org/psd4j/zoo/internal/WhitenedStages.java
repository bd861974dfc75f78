package org.psd4j.zoo.internal;

import org.psd4j.ConvPsdLayer;
import org.psd4j.options.Encoder;

/** The two kinds of stage in the whitened architectures. Both threshold their normalised and whitened patches. */
final class WhitenedStages {
    /** Pooled codes are far noisier than pixels, and whitening them as much costs over ten points of accuracy. */
    private static final double FLOOR_ON_CODES = 2;

    /** The inner loop starts at the prediction, and more iterations than this gave no better features. */
    private static final int ITERATIONS = 5;

    private WhitenedStages() {}

    static ConvPsdLayer.Builder onPixels(String name, int kernel, int units) {
        return new ConvPsdLayer.Builder(kernel)
                .name(name)
                .nOut(units)
                .encoder(Encoder.THRESHOLD)
                .normalizePatches(true)
                .whiten(true);
    }

    /** A last stage, with the user's changes. */
    static ConvPsdLayer.Builder onCodes(String name, int kernel, int units, double density, Overrides overrides) {
        ConvPsdLayer.Builder stage = onPixels(name, kernel, overrides.units(units))
                .whiteningFloor(FLOOR_ON_CODES)
                .maxIterations(ITERATIONS);
        return overrides.last(stage, overrides.units(units), Encoder.THRESHOLD, density);
    }
}
