package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.coding.DensityControl;
import org.psd4j.internal.coding.FilterBank;
import org.psd4j.internal.coding.Objective;
import org.psd4j.internal.coding.PredictorWeights;
import org.psd4j.internal.coding.Stage;
import org.psd4j.internal.coding.Statistics;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.options.Encoder;
import org.psd4j.options.Rectifier;
import org.psd4j.solver.internal.Stopping;

/**
 * A PSD layer's settings as a value, which is all that the runtime needs of its configuration.
 *
 * @param label how messages name the layer
 * @param nIn inputs, or input channels
 * @param lambda absent when λ adapts
 * @param density absent when λ is fixed, or the density is the default
 * @param ownWeightInit whether the filters are drawn by the layer's {@code weightInit} and not from the dictionary
 * @param conv absent for a dense layer
 */
public record LayerSpec(
        String label,
        int nIn,
        int nOut,
        Encoder encoder,
        Rectifier rectifier,
        @Nullable Double lambda,
        @Nullable Double density,
        double alpha,
        Stopping stopping,
        boolean ownWeightInit,
        @Nullable ConvSpec conv) {

    private static final int PATCHES_PER_STEP = 128;
    private static final int CROPS_PER_STEP = 4;
    private static final int STEPS_PER_SAMPLE = 800;
    private static final long SAMPLE_BYTES = 256L << 20;

    public int units() {
        return rectifier == Rectifier.SPLIT ? nOut / 2 : nOut;
    }

    /** The length of an atom. */
    public int inputs() {
        return conv == null ? nIn : nIn * conv.kernel().cells();
    }

    /** The length of what pretraining learns from: an input, a patch or a crop. */
    public int sampleSize() {
        Grid crop = conv == null ? null : conv.crop();
        return crop == null ? inputs() : nIn * crop.cells();
    }

    /** How many patches or crops make a step. */
    public int samplesPerStep() {
        return trainsOnCrops() ? CROPS_PER_STEP : PATCHES_PER_STEP;
    }

    /** How many samples are kept to train on, unless the user says. */
    public int defaultSampleSize() {
        long fitting = Math.max(1, SAMPLE_BYTES / ((long) Float.BYTES * sampleSize()));
        return (int) Math.min(fitting, (long) STEPS_PER_SAMPLE * samplesPerStep());
    }

    public boolean trainsOnCrops() {
        return conv != null && conv.crop() != null;
    }

    public Statistics noStatistics() {
        return new Statistics(sampleSize(), units());
    }

    public Objective objective() {
        return new Objective(encoder, alpha, centred(), conv == null ? null : conv.overCrop(nIn), stopping);
    }

    public @Nullable DensityControl densityControl() {
        if (lambda != null) {
            return null;
        }
        // A convolutional dictionary has a code vector for each pixel, not for each patch.
        double standard = DensityControl.defaultTarget(encoder, trainsOnCrops() ? nIn : inputs(), units());
        return new DensityControl(Objects.requireNonNullElse(density, standard), inputs());
    }

    public FilterBank bank(PredictorWeights weights) {
        return new FilterBank(weights, encoder, centred());
    }

    /** Checks the shape of a batch of inputs, and returns its layout. */
    public Layout layoutOf(INDArray input) {
        if (input.rank() == (conv == null ? 2 : 4) && input.length() > 0) {
            Layout layout = Layout.of(input.shape(), conv != null && conv.channelsFirst());
            if (layout.channels() == nIn) {
                return layout;
            }
        }
        String expected = conv == null ? "%d" : conv.channelsFirst() ? "%d, height, width" : "height, width, %d";
        throw new IllegalArgumentException("%s expects [batch, %s] but got %s. Set nIn or use setInputType."
                .formatted(label, expected.formatted(nIn), Arrays.toString(input.shape())));
    }

    long[] outputShape(INDArray input) {
        return conv == null
                ? new long[] {input.size(0), nOut}
                : conv.output(layoutOf(input), nOut, label).shape(input.size(0));
    }

    /** The forward pass for inputs of this layout. */
    Stage stage(PredictorWeights weights, Layout input) {
        if (conv == null) {
            return new Stage(bank(weights), rectifier, null, null, null, Layout.flat(nOut));
        }
        Window window = conv.window(input, label);
        Regions pooling = conv.regions(window.output(), label);
        return new Stage(
                bank(weights), rectifier, window, conv.normalization(), pooling, conv.output(input, nOut, label));
    }

    /** All that pretraining could learn from in these inputs, one input a row. */
    public Rows trainingSamples(Matrix inputs, Layout layout) {
        return conv == null ? inputs : inputs.patches(conv.trainingSamples(layout, label));
    }

    private boolean centred() {
        return conv != null && conv.centred();
    }
}
