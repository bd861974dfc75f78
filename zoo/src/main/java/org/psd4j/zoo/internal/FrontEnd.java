package org.psd4j.zoo.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.SpectrogramLayer;

/** The spectrogram that suits some signals. */
public final class FrontEnd {

    private static final double FRAME_SECONDS = 0.025;

    /** Without a sample rate, or at a very low one, frames have this many steps, as 25 ms have at 8 kHz. */
    private static final int USUAL_FRAME = 200;

    private static final int SHORTEST_FRAME = 16;
    private static final double HOP_SHARE = 0.4;

    /** A series this many frames long fills a filter of nine taps. */
    private static final int FRAMES_IN_A_SERIES = 5;

    private static final int MOST_BANDS = 40;

    /** Bands widen above this frequency, as on the mel scale, but later, since machines ring at high frequencies. */
    private static final double KNEE_HERTZ = 2000;

    private FrontEnd() {}

    /**
     * Chooses frames and bands.
     *
     * @param sampleRate in hertz, or 0 if it is not known
     * @param shortest the steps of the shortest series
     */
    public static SpectrogramLayer suiting(int sampleRate, int shortest) {
        int frame = Math.min(shortest / FRAMES_IN_A_SERIES, Math.max(USUAL_FRAME, (int) (sampleRate * FRAME_SECONDS)));
        if (frame < SHORTEST_FRAME) {
            throw new IllegalArgumentException(
                    "A spectrogram needs series of at least %d steps, but one has %d. Use `spectrogram(false)`."
                            .formatted(SHORTEST_FRAME * FRAMES_IN_A_SERIES, shortest));
        }
        int bands = Math.min(MOST_BANDS, frame / 4);
        double knee = KNEE_HERTZ / Math.max(sampleRate, USUAL_FRAME / FRAME_SECONDS);
        double[] corners = IntStream.rangeClosed(0, bands + 1)
                .mapToDouble(corner ->
                        Math.min(0.5, knee * (StrictMath.pow(1 + 0.5 / knee, corner / (bands + 1.0)) - 1)))
                .toArray();
        return new SpectrogramLayer(frame, (int) (frame * HOP_SHARE), corners);
    }

    /** The layers that take a series to its mean log power in each band. */
    public static List<Layer> meanSpectrum(SpectrogramLayer spectrogram) {
        return List.of(
                spectrogram.clone(),
                new GlobalPoolingLayer.Builder(PoolingType.AVG).name("mean").build());
    }

    /** The same as a function of batches of this shape. */
    public static UnaryOperator<INDArray> meanSpectrum(SpectrogramLayer spectrogram, int[] shape) {
        MultiLayerNetwork network =
                Stacks.of(0, shape, meanSpectrum(spectrogram).toArray(Layer[]::new));
        return network::output;
    }
}
