package org.psd4j.internal.layer;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.geometry.Geometry;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Window;
import org.psd4j.internal.predictor.FilterBank;
import org.psd4j.internal.predictor.PatchNormalization;
import org.psd4j.internal.stage.ContrastNormalization;
import org.psd4j.internal.stage.Pass;
import org.psd4j.internal.stage.Rectification;
import org.psd4j.internal.stage.Stage;
import org.psd4j.internal.stage.TimeSummary;
import org.psd4j.internal.training.Objective;
import org.psd4j.internal.training.Statistics;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;

/**
 * A PSD layer's settings as a value, which is all that the runtime needs of its configuration.
 *
 * @param objective the layer's predictor, geometry and code step
 * @param ownWeightInit whether the filters are drawn by the layer's {@code weightInit} and not from the dictionary
 */
public record LayerSpec(
        int units,
        Objective objective,
        Rectification rectifier,
        @Nullable ContrastNormalization normalization,
        @Nullable Pooling pooling,
        boolean ownWeightInit,
        boolean normalizesPatches,
        boolean whitens,
        double whiteningFloor) {

    private static final int STEPS_PER_SAMPLE = 800;
    private static final long SAMPLE_BYTES = 256L << 20;

    public Geometry geometry() {
        return objective.geometry();
    }

    /**
     * Whether a feature mask marks gaps in single inputs. A series' mask stays what it is in DL4J, a mark of padding.
     */
    public boolean marksGaps(@Nullable INDArray mask) {
        return mask != null && objective.gaps() && !geometry().masksPositions() && mask.length() > mask.size(0);
    }

    /** Whether samples are finite, apart from NaN where that may mark gaps. */
    static boolean isUsable(Matrix samples, boolean gaps) {
        return Double.isFinite((gaps ? Gaps.zeroed(samples) : samples).sum());
    }

    /** How messages name the layer. */
    public String label() {
        return geometry().convolution().label();
    }

    /** How many samples are kept to train on, unless the user says. */
    public int defaultSampleSize() {
        long fitting =
                Math.max(1, SAMPLE_BYTES / ((long) Float.BYTES * geometry().sampleLength()));
        return (int) Math.min(fitting, (long) STEPS_PER_SAMPLE * geometry().samplesPerStep());
    }

    /** Whether pretraining starts by estimating a {@link SampleSpace}. */
    public boolean estimatesSpace() {
        return normalizesPatches || whitens;
    }

    @Nullable
    PatchNormalization patchNormalization(double floor) {
        return normalizesPatches ? new PatchNormalization(geometry().valuesPerMean(), floor) : null;
    }

    /** Binds the forward pass to the stored values of the {@link Param#isPredictor predictor's parameters}. */
    FilterBank bank(List<Matrix> parameters, Supplier<Matrix> atoms) {
        // The floor is the last of a normalising layer's parameters.
        double floor = normalizesPatches ? parameters.get(parameters.size() - 1).sum() : 0;
        return objective.bank(parameters, atoms, patchNormalization(floor));
    }

    public Statistics noStatistics() {
        return new Statistics(geometry().sampleLength(), units);
    }

    /** The layout of the layer's output, given where its filters fall on the input. */
    public Layout output(Window window) {
        Regions regions = regions(window.output());
        return window.image().resized(rectifier.width(units), regions == null ? window.output() : regions.output());
    }

    long[] outputShape(INDArray input) {
        Layout maps = output(geometry().windowOver(input));
        return geometry()
                .pooledOverTime()
                .map(signal -> new long[] {input.size(0), TimeSummary.width(signal, maps.channels())})
                .orElseGet(() -> geometry().shapeOf(maps, input.size(0)));
    }

    /** The forward pass for inputs like this one. */
    Pass stage(FilterBank bank, INDArray input, @Nullable INDArray mask) {
        return geometry()
                .pooledOverTime()
                .<Pass>map(signal -> new TimeSummary(bank, signal, rectifier.kind() == Rectifier.SPLIT, mask))
                .orElseGet(() -> stage(bank, geometry().windowOver(input)));
    }

    private Pass stage(FilterBank bank, Window window) {
        return new Stage(bank, rectifier, window, normalization, regions(window.output()), output(window));
    }

    private @Nullable Regions regions(Grid maps) {
        if (pooling == null) {
            return null;
        }
        Regions regions = Regions.sliding(pooling, maps);
        if (regions.output().cells() == 0) {
            throw new IllegalArgumentException("%s pools over %dx%d, which does not fit its code maps of %s."
                    .formatted(label(), pooling.height(), pooling.width(), maps));
        }
        return regions;
    }
}
