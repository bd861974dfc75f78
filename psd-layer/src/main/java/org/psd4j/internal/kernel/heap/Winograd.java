package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;
import java.util.List;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Window;
import org.psd4j.spi.Workers;

/**
 * Convolution with up to half the multiplications, by Winograd's minimal filtering F(4, 3) down the image. The kernel's
 * rows are taken in groups of three. For each group, six lines of the image are mixed into six others, and likewise the
 * three rows of weights. Six ordinary products then sum over groups, channels and kernel columns, and their results mix
 * into a strip of four lines of the maps. The mixtures evaluate polynomials at 0, ±1, ±2 and infinity.
 */
final class Winograd implements PatchRows.Lines {
    private static final int STRIP = 4;
    private static final int GROUP = 3;
    private static final int POINTS = 6;

    /** The multiplications that must be saved for each value of the maps, to pay for the mixing. */
    private static final int LEAST_SAVING = 24;

    private static final double[][] WEIGHT_MIXTURES = {
        {1 / 4.0, 0, 0}, {-1 / 6.0, -1 / 6.0, -1 / 6.0}, {-1 / 6.0, 1 / 6.0, -1 / 6.0},
        {1 / 24.0, 1 / 12.0, 1 / 6.0}, {1 / 24.0, -1 / 12.0, 1 / 6.0}, {0, 0, 1}
    };

    private final HeapMatrix padded;
    private final Window window;
    private final Layout image;
    private final List<Panels> weights;
    private final int groups;

    /** The values from one pixel of a line to the next. */
    private final int pixel;

    private final int planes;
    private final int lineStride;

    Winograd(HeapMatrix padded, Window window, HeapMatrix filters) {
        this.padded = padded;
        this.window = window;
        image = window.padded();
        weights = filters.packed().mixed(window.kernel());
        groups = StridedRows.ceilDiv(window.kernel().height(), GROUP);
        pixel = image.channelsFirst() ? 1 : image.channels();
        planes = image.channels() / pixel;
        lineStride = StridedRows.ceilDiv(image.grid().width() * pixel, LANES) * LANES;
    }

    /** Depends on the geometry alone, so that an image's result does not depend on its batch. */
    static boolean pays(Window window) {
        Grid output = window.output();
        int height = window.kernel().height();
        double rows = (double) POINTS
                * StridedRows.ceilDiv(height, GROUP)
                * StridedRows.ceilDiv(output.height(), STRIP)
                / output.height();
        return window.stride().height() == 1
                && window.dilation().equals(Grid.POINT)
                && output.cells() >= 2 * PatchRows.POSITIONS_AT_ONCE
                && (height - rows) * window.patchSize() / height >= LEAST_SAVING;
    }

    /** Returns each point's weights, with rows by group, channel and kernel column. */
    static List<Panels> mix(HeapMatrix filters, Grid kernel) {
        int channels = filters.rows() / kernel.cells();
        int run = kernel.width() * filters.stride();
        int rows = StridedRows.ceilDiv(kernel.height(), GROUP) * channels * kernel.width();
        Panels[] mixed = new Panels[POINTS];
        Workers.forEachChunk(POINTS, 1, (point, unused) -> {
            HeapMatrix sums = new HeapMatrix(rows, filters.columns());
            for (int channel = 0; channel < channels; channel++) {
                for (int y = 0; y < kernel.height(); y++) {
                    Loops.FLAT.accumulate(
                            filters.data(),
                            (channel * kernel.height() + y) * run,
                            (float) WEIGHT_MIXTURES[point][y % GROUP],
                            sums.data(),
                            (y / GROUP * channels + channel) * run,
                            run);
                }
            }
            mixed[point] = sums.detached().panels();
        });
        return List.of(mixed);
    }

    @Override
    public int count() {
        return STRIP * Math.max(1, PatchRows.POSITIONS_AT_ONCE / window.output().width());
    }

    @Override
    public int alignment() {
        return STRIP;
    }

    @Override
    public void multiply(int index, int firstLine, int endLine, float[] out, int outAt) {
        int strips = StridedRows.ceilDiv(endLine - firstLine, STRIP);
        int groupSize = planes * lineStride;
        int stripSize = groups * groupSize;
        float[] inputs = Scratch.TRANSFORMED_INPUTS.atLeast(POINTS * strips * stripSize);
        for (int line = 0; line < strips * groups * planes; line++) {
            int top = firstLine + line / planes / groups * STRIP + line / planes % groups * GROUP;
            Loops.IMAGES.mixLines(
                    sixLines(index, line % planes, top), lineStride, inputs, line * lineStride, strips * stripSize);
        }

        int width = window.output().width();
        int lineSize = width * weights.get(0).stride();
        StridedRows patches = new StridedRows(
                inputs,
                POINTS * strips * width,
                new Strides(stripSize, 1, 0, width, window.stride().width() * pixel),
                weights.get(0).rows(),
                new Strides(
                        groupSize,
                        image.channels(),
                        image.channelsFirst() ? lineStride : 1,
                        window.kernel().width(),
                        pixel));
        float[] sums = Scratch.TRANSFORMED_SUMS.atLeast(POINTS * strips * lineSize);
        for (int point = 0; point < POINTS; point++) {
            patches.multiply(
                    point * strips * width,
                    (point + 1) * strips * width,
                    weights.get(point),
                    sums,
                    point * strips * lineSize);
        }

        Loops.IMAGES.mixSums(sums, strips * lineSize, out, outAt, endLine - firstLine, lineSize);
    }

    /** Copies lines apart by whole vectors. Those below the image are zero. */
    private float[] sixLines(int index, int plane, int top) {
        float[] lines = Scratch.LINES.atLeast(POINTS * lineStride);
        int length = image.grid().width() * pixel;
        int present = Math.max(0, Math.min(POINTS, image.grid().height() - top));
        for (int line = 0; line < present; line++) {
            System.arraycopy(
                    padded.data(),
                    index * padded.stride() + (plane * image.grid().height() + top + line) * length,
                    lines,
                    line * lineStride,
                    length);
        }
        Arrays.fill(lines, present * lineStride, POINTS * lineStride, 0);
        return lines;
    }
}
