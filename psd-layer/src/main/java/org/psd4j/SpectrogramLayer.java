package org.psd4j;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.layer.TransformRuntime;
import org.psd4j.internal.stage.Spectrogram;

/**
 * A front end for sound and vibration: [batch, channels, time] in, and [batch, channels × bands, frames] out. Each
 * value is the logarithm of a frame's mean power in a band, plus 10⁻⁵, so it suits signals of about unit variance.
 */
public final class SpectrogramLayer extends TransformLayer {

    private static final long serialVersionUID = 1;
    private static final int LONGEST_FRAME = 1 << 16;

    private final int frame;
    private final int hop;
    private final double[] corners;

    /**
     * Makes a layer with triangular bands.
     *
     * @param frame the steps in a Hann window
     * @param hop the steps from one frame to the next
     * @param corners rising frequencies from 0 to 0.5, in cycles a step. Band i spans corners i to i + 2, and peaks
     *     between them
     */
    @JsonCreator
    public SpectrogramLayer(
            @JsonProperty("frame") int frame,
            @JsonProperty("hop") int hop,
            @JsonProperty("corners") double... corners) {
        if (frame < 4 || frame > LONGEST_FRAME || hop < 1) {
            throw new IllegalArgumentException(
                    "A spectrogram needs frames of 4 to %d steps and a positive hop, but got %d and %d."
                            .formatted(LONGEST_FRAME, frame, hop));
        }
        if (corners.length < 3
                || corners[0] < 0
                || corners[corners.length - 1] > 0.5
                || !IntStream.range(1, corners.length).allMatch(at -> corners[at] > corners[at - 1])) {
            throw new IllegalArgumentException(
                    "A spectrogram needs three or more rising corners from 0 to 0.5, but got "
                            + Arrays.toString(corners) + ".");
        }
        this.frame = frame;
        this.hop = hop;
        this.corners = corners.clone();
    }

    /** {@return the steps in a frame} */
    public int getFrame() {
        return frame;
    }

    /** {@return the steps from one frame to the next} */
    public int getHop() {
        return hop;
    }

    /** {@return the bands' corners, in cycles a step} */
    public double[] getCorners() {
        return corners.clone();
    }

    /** {@return how many bands each channel gives} */
    public int bands() {
        return transform().bands();
    }

    /** {@return how many frames a series of this length has} */
    public int frames(int steps) {
        return transform().frames(steps);
    }

    /** {@return what each frame is multiplied by, for a port} */
    public double[] window() {
        return transform().window();
    }

    /** {@return [bands, n / 2 + 1]: the weights of a frame's powers, once it is padded to the next power of two, n} */
    public double[][] bandWeights() {
        return transform().weights();
    }

    /** {@return what is added to each power before its logarithm is taken} */
    public double floor() {
        return Spectrogram.FLOOR;
    }

    @Override
    Spectrogram transform() {
        return new Spectrogram(frame, hop, Arrays.stream(corners).boxed().toList());
    }

    @Override
    TransformRuntime.Shapes shapes(long[] input) {
        if (input.length != 3 || input[2] < frame) {
            throw new IllegalArgumentException("%s expects [batch, channels, time] with at least %d steps, but got %s."
                    .formatted(Configurations.label(this), frame, Arrays.toString(input)));
        }
        int outputs = Math.toIntExact(input[1] * bands());
        int frames = transform().frames(input[2]);
        return new TransformRuntime.Shapes(
                new Layout((int) input[1], new Grid(1, (int) input[2]), true),
                new Layout(outputs, new Grid(1, frames), true),
                new long[] {input[0], outputs, frames});
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        if (!(inputType instanceof InputType.InputTypeRecurrent series) || series.getFormat() == RNNFormat.NWC) {
            throw new IllegalArgumentException(
                    "%s needs series in NCW order but got %s.".formatted(Configurations.label(this), inputType));
        }
        long steps = series.getTimeSeriesLength();
        return InputType.recurrent(
                series.getSize() * bands(),
                steps > 0 ? shapes(new long[] {1, series.getSize(), steps}).outputShape()[2] : steps);
    }

    @Override
    public String toString() {
        return "SpectrogramLayer, %d bands over frames of %d steps, %d apart".formatted(bands(), frame, hop);
    }
}
