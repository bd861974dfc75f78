package org.psd4j.internal.layer;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.kernel.Window;

/**
 * Runs a function of code vectors over a batch of vectors or images, a chunk at a time, and shapes the result to match.
 * It holds the geometry of {@code PsdCoder}, apart from the mathematics.
 */
public record CodeMaps(LayerSpec spec, Kernels kernels) {
    /** Fewer vectors than this do not pay for a pass over the dictionary. */
    private static final int LEAST_ROWS = 96;

    /** Codes some inputs, one a row. The window is absent for vectors and patches. */
    public interface Coding {
        Matrix codes(Matrix inputs, @Nullable Window window);
    }

    /** Vectors or patches give batch × units; images give code maps. */
    public INDArray encode(INDArray input, Coding coding) {
        Window window = windowOver(input);
        Layout output = window == null
                ? Layout.flat(spec.units())
                : new Layout(spec.units(), window.output(), window.image().channelsFirst());
        int samples = (int) input.size(0);
        INDArray result = Nd4j.createUninitialized(
                kernels.dataType(), window == null ? new long[] {samples, spec.units()} : output.shape(samples));
        INDArray batch = kernels.contiguous(input);
        kernels.forEachChunk(samples, chunkSize(output), (from, to) -> {
            Matrix inputs = kernels.samples(batch, from, to);
            if (!Double.isFinite(inputs.sum())) {
                throw new IllegalArgumentException(
                        "%s was given NaN or infinity in samples %d to %d.".formatted(spec.label(), from, to - 1));
            }
            output.write(coding.codes(inputs, window), result, from);
        });
        return result;
    }

    /** Code vectors give vectors or patches; code maps give images. */
    public INDArray decode(INDArray codes, Matrix atoms) {
        ConvSpec conv = spec.conv();
        boolean maps = conv != null && codes.rank() == 4;
        Layout layout = (maps || codes.rank() == 2) && codes.length() > 0
                ? Layout.of(codes.shape(), conv != null && conv.channelsFirst())
                : null;
        if (layout == null || layout.channels() != spec.units()) {
            throw new IllegalArgumentException("%s expects codes of [batch, %d]%s but got %s."
                    .formatted(
                            spec.label(),
                            spec.units(),
                            conv == null ? "" : ", or maps of as many channels,",
                            Arrays.toString(codes.shape())));
        }
        Window window = conv != null && maps ? conv.windowGiving(layout.grid(), spec.nIn()) : null;
        int samples = (int) codes.size(0);
        INDArray result = Nd4j.createUninitialized(
                kernels.dataType(),
                window == null
                        ? new long[] {samples, spec.inputs()}
                        : window.image().shape(samples));
        INDArray batch = kernels.contiguous(codes);
        Matrix shares = window == null || spec.trainsOnCrops() ? null : overlapShares(window);
        kernels.forEachChunk(samples, chunkSize(layout), (from, to) -> {
            Matrix rows = layout.read(kernels, batch, from, to).times(atoms);
            Matrix sums = window == null ? rows : rows.overlapped(window);
            (shares == null ? sums : sums.timesRow(shares)).writeTo(result, (long) from * sums.columns());
        });
        return result;
    }

    /** What the layer takes away from these inputs before it codes them, in the shape that {@link #decode} gives. */
    public INDArray removedMeans(INDArray input) {
        Window window = windowOver(input);
        Matrix inputs = kernels.samples(input);
        if (window == null || spec.trainsOnCrops()) {
            return kernels.toArray(inputs.minus(spec.objective().targets(inputs)))
                    .reshape(input.shape());
        }
        Window covered = Objects.requireNonNull(spec.conv()).windowGiving(window.output(), spec.nIn());
        Matrix patches = explicit(inputs, window);
        Matrix means = patches.minus(spec.objective().targets(patches));
        return kernels.toArray(means.overlapped(covered).timesRow(overlapShares(covered)))
                .reshape(covered.image().shape(input.size(0)));
    }

    /** Writes patches out, as the solvers need them. */
    public static Matrix explicit(Matrix inputs, @Nullable Window window) {
        if (window == null) {
            return inputs;
        }
        Rows patches = inputs.patches(window);
        return patches.select(IntStream.range(0, patches.rows()).toArray());
    }

    private @Nullable Window windowOver(INDArray input) {
        ConvSpec conv = spec.conv();
        if (conv != null && input.rank() == 2) {
            if (input.size(1) != spec.inputs() || input.length() == 0) {
                throw new IllegalArgumentException("%s expects images, or patches of [batch, %d], but got %s."
                        .formatted(spec.label(), spec.inputs(), Arrays.toString(input.shape())));
            }
            return null;
        }
        Layout layout = spec.layoutOf(input);
        return conv == null ? null : conv.window(layout, spec.label());
    }

    /** One over the number of patches that cover each pixel: each patch rebuilds its pixels in full. */
    private Matrix overlapShares(Window window) {
        int rows = window.output().cells();
        Matrix ones = kernels.matrix(Vectors.generate(rows * spec.inputs(), any -> 1), rows, spec.inputs());
        return kernels.row(Vectors.map(ones.overlapped(window).toDoubles(), count -> count > 0 ? 1 / count : 0));
    }

    private int chunkSize(Layout codes) {
        return Math.max(
                kernels.chunkSize(codes.size()), (LEAST_ROWS - 1) / codes.grid().cells() + 1);
    }
}
