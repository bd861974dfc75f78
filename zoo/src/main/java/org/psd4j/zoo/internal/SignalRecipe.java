package org.psd4j.zoo.internal;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.Conv1dPsdLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.SpectrogramLayer;
import org.psd4j.options.Encoder;
import org.psd4j.options.Rectifier;

/** One bank of filters at several dilations, pooled over time, with the square root of each statistic. */
public final class SignalRecipe {
    private static final int TAPS = 9;
    private static final int DILATIONS = 6;
    private static final int UNITS = 64;
    private static final double DENSITY = 0.25;

    /** The filters shrink to fit very short series, but no further than this. */
    private static final int FEWEST_TAPS = 5;

    /** Longer patches would take minutes to whiten. */
    private static final int MOST_WHITENED = 2048;

    private SignalRecipe() {}

    /** The number of taps for training data whose shortest series has this length. */
    public static int tapsFor(int shortest) {
        return Math.max(FEWEST_TAPS, Math.min(TAPS, shortest));
    }

    /** The dilations rise geometrically from 1 to the largest at which a filter fits a series of this length. */
    public static List<Layer> layers(int channels, int length, Overrides overrides) {
        Optional<SpectrogramLayer> frontEnd = overrides.get(Overrides.SPECTROGRAM);
        int steps = frontEnd.map(layer -> layer.frames(length)).orElse(length);
        int taps = overrides.kernel(tapsFor(steps));
        int widest = Math.max(1, (steps - 1) / Math.max(1, taps - 1));
        int[] dilations = IntStream.range(0, DILATIONS)
                .map(index -> (int) Math.round(Math.pow(widest, index / (DILATIONS - 1.0))))
                .distinct()
                .toArray();
        // Neighbouring bands and frames vary together, as pixels do.
        boolean whitens = frontEnd.filter(layer -> (long) channels * layer.bands() * taps <= MOST_WHITENED)
                .isPresent();
        int units = overrides.units(UNITS);
        Conv1dPsdLayer.Builder stage = new Conv1dPsdLayer.Builder(taps)
                .name("stage1")
                .nOut(2 * units)
                .rectifier(Rectifier.SPLIT)
                .dilation(dilations)
                .convolutionMode(ConvolutionMode.Same)
                .removePatchMean(true)
                .whiten(whitens)
                .poolOverTime(true);
        Encoder encoder = overrides.has(Overrides.LAMBDA) ? Encoder.THRESHOLD : Encoder.TOP_K;
        return Stream.concat(
                        frontEnd.map(Layer::clone).stream(),
                        Stream.of(
                                overrides.last(stage, units, encoder, DENSITY).build(), new PowerNormalizationLayer()))
                .toList();
    }
}
