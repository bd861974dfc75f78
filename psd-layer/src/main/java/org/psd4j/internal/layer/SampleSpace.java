package org.psd4j.internal.layer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Gaps;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.RowBytes;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.predictor.PatchNormalization;
import org.psd4j.internal.training.Weights;
import org.psd4j.spi.Whitening;

/**
 * The space in which a layer's equation 4 holds: that of its samples once they are centred, normalised and whitened,
 * as far as the layer asks for each. The training step sees only this space.
 */
public final class SampleSpace {
    /** The estimate uses at most this many samples, which is 8 for each value of the longest that may be whitened. */
    public static final int MOST_SAMPLES = 1 << 15;

    private static final int ROWS_AT_ONCE = 1024;

    private final LayerSpec spec;
    private final @Nullable PatchNormalization normalization;
    private final @Nullable Whitener whitener;

    SampleSpace(LayerSpec spec, @Nullable PatchNormalization normalization, @Nullable Whitener whitener) {
        this.spec = spec;
        this.normalization = normalization;
        this.whitener = whitener;
    }

    /** The space before any sample has been seen: for inputs of unit scale that are already white. */
    static SampleSpace initial(LayerSpec spec, Kernels kernels) {
        return new SampleSpace(
                spec,
                spec.patchNormalization(PatchNormalization.FLOOR_SHARE),
                spec.whitens() ? Whitener.identity(kernels, spec.geometry().atomLength()) : null);
    }

    /** Estimates the space from {@link RowBytes packed} samples. Whatever they are too blank to tell stays initial. */
    static SampleSpace estimate(LayerSpec spec, Kernels kernels, List<byte[]> samples) {
        SampleSpace space = initial(spec, kernels);
        if (spec.normalizesPatches()) {
            DoubleSummaryStatistics squares = new DoubleSummaryStatistics();
            new SampleSpace(spec, null, null)
                    .forEachBlock(
                            kernels,
                            samples,
                            rows -> Arrays.stream(rows.toDoubles()).forEach(value -> squares.accept(value * value)));
            double floor = PatchNormalization.FLOOR_SHARE * Math.sqrt(squares.getAverage());
            space = floor > 0 ? new SampleSpace(spec, spec.patchNormalization(floor), space.whitener) : space;
        }
        if (spec.whitens()) {
            Whitening estimate = new Whitening(spec.geometry().atomLength());
            new SampleSpace(spec, space.normalization, null)
                    .forEachBlock(
                            kernels,
                            samples,
                            rows -> estimate.add(kernels.arrays().toArray(rows)));
            if (estimate.meanVariance() > 0) {
                Whitener whitener = Whitener.of(kernels, estimate, spec.whiteningFloor());
                space = new SampleSpace(spec, space.normalization, whitener);
            }
        }
        return space;
    }

    private void forEachBlock(Kernels kernels, List<byte[]> samples, Consumer<Matrix> consumer) {
        for (int from = 0; from < samples.size(); from += ROWS_AT_ONCE) {
            List<byte[]> block = samples.subList(from, Math.min(samples.size(), from + ROWS_AT_ONCE));
            kernels.memory().run(() -> consumer.accept(targets(RowBytes.unpack(kernels, block))));
        }
    }

    /** The samples as the dictionary is to rebuild them. */
    Matrix targets(Matrix samples) {
        Matrix targets = spec.geometry().centred(samples);
        if (normalization != null) {
            targets = targets.scaleRows(normalization.factors(targets));
        }
        return whitener == null ? targets : whitener.whiten(targets);
    }

    /** The samples as the training step takes them. It centres them by itself. */
    Matrix stepSamples(Matrix samples) {
        return spec.estimatesSpace() ? targets(samples) : samples;
    }

    /** Turns Bz, with the stored dictionary, into a centred and normalised sample. */
    Matrix withMean(Matrix rebuilt) {
        return whitener == null ? rebuilt : rebuilt.plusRow(whitener.mean());
    }

    /** Gives samples that were rebuilt {@link #withMean} the deviations and means of their originals. */
    Matrix restored(Matrix rebuilt, Matrix samples) {
        if (Gaps.areIn(samples)) {
            return rebuilt.plus(spec.geometry().means(samples));
        }
        Matrix centred = spec.geometry().centred(samples);
        return withDeviations(rebuilt, centred).plus(samples.minus(centred));
    }

    /** Multiplies each row by whatever its centred sample was divided by. */
    Matrix withDeviations(Matrix rows, Matrix centred) {
        return normalization == null
                ? rows
                : rows.scaleRows(Vectors.map(normalization.factors(centred), factor -> factor > 0 ? 1 / factor : 0));
    }

    /** Carries atoms in the input's space, one a row, into this one. */
    Matrix atoms(Matrix stored) {
        return whitener == null ? stored : stored.times(whitener.whitening()).unitRows();
    }

    /** Applies one of the whitener's conversions, if there is a whitener. */
    Weights convert(Weights weights, BiFunction<Whitener, Weights, Weights> conversion) {
        return whitener == null ? weights : conversion.apply(whitener, weights);
    }

    /** The values of the {@link Param#isEstimated estimated} parameters, in order. */
    List<Matrix> parameters(Kernels kernels) {
        List<Matrix> parts = new ArrayList<>();
        if (normalization != null) {
            parts.add(kernels.filled(1, 1, normalization.floor()));
        }
        if (whitener != null) {
            parts.addAll(List.of(whitener.mean(), whitener.whitening(), whitener.colouring()));
        }
        return parts;
    }
}
