package org.psd4j.internal.kernel.heap;

import static org.psd4j.internal.kernel.heap.Simd.LANES;

import java.util.Arrays;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;

/** Images as patches, and patches summed back into images. */
final class HeapPatches {
    private HeapPatches() {}

    static Rows extract(HeapMatrix images, Window window) {
        HeapMatrix padded = images;
        if (!window.padded().equals(window.image())) {
            padded = new HeapMatrix(images.rows(), window.padded().size());
            copyInside(images, padded, window, true);
        }
        return new PatchRows(padded, window, view(padded, window), null);
    }

    /**
     * Returns each patch's variance from sums over its pixels, so a pixel's channels are read once and not once a
     * patch. The sums are doubles about the image's first value, which keeps the digits of a faint patch.
     */
    static double[] variances(HeapMatrix padded, Window window) {
        Layout layout = window.padded();
        int cells = layout.grid().cells();
        int pixel = layout.channelsFirst() ? 1 : layout.channels();
        int plane = layout.channelsFirst() ? cells : 1;
        int positions = window.output().cells();
        int size = window.patchSize();
        float[] data = padded.data();
        double[] variances = new double[padded.rows() * positions];
        for (int image = 0; image < padded.rows(); image++) {
            int start = image * padded.stride();
            double origin = data[start];
            double[] sums = new double[cells];
            double[] squares = new double[cells];
            for (int channel = 0; channel < layout.channels(); channel++) {
                for (int cell = 0, at = start + channel * plane; cell < cells; cell++, at += pixel) {
                    double value = data[at] - origin;
                    sums[cell] += value;
                    squares[cell] += value * value;
                }
            }
            double[] patchSums = sumsOverPatches(sums, window);
            double[] patchSquares = sumsOverPatches(squares, window);
            for (int at = 0; at < positions; at++) {
                double mean = patchSums[at] / size;
                variances[image * positions + at] = Math.max(0, patchSquares[at] / size - mean * mean);
            }
        }
        return variances;
    }

    /** Sums one padded map over each patch: down the kernel's columns first, and then across them. */
    private static double[] sumsOverPatches(double[] map, Window window) {
        int width = window.padded().grid().width();
        Grid output = window.output();
        double[] sums = new double[output.cells()];
        double[] columns = new double[width];
        for (int y = 0; y < output.height(); y++) {
            Arrays.fill(columns, 0);
            for (int tap = 0; tap < window.kernel().height(); tap++) {
                int line =
                        y * window.stride().height() + tap * window.dilation().height();
                for (int x = 0; x < width; x++) {
                    columns[x] += map[line * width + x];
                }
            }
            for (int tap = 0; tap < window.kernel().width(); tap++) {
                int offset = tap * window.dilation().width();
                for (int x = 0; x < output.width(); x++) {
                    sums[y * output.width() + x] += columns[x * window.stride().width() + offset];
                }
            }
        }
        return sums;
    }

    static HeapMatrix overlap(HeapMatrix patches, Window window) {
        HeapMatrix padded = new HeapMatrix(
                patches.rows() / window.output().cells(), window.padded().size());
        StridedRows places = view(padded, window);
        int[] steps = places.across().offsets(0, places.columns());
        for (int first = 0; first < places.rows(); first += PatchRows.POSITIONS_AT_ONCE) {
            int[] starts = places.down().offsets(first, Math.min(places.rows(), first + PatchRows.POSITIONS_AT_ONCE));
            for (int k = 0, run; k < steps.length; k += run) {
                run = Math.min(LANES, Strides.runAt(steps, k));
                Loops.IMAGES.addToPatches(patches, first * patches.stride() + k, run, padded.data(), starts, steps[k]);
            }
        }
        if (window.padded().equals(window.image())) {
            return padded;
        }
        HeapMatrix images = new HeapMatrix(padded.rows(), window.image().size());
        copyInside(images, padded, window, false);
        return images;
    }

    private static StridedRows view(HeapMatrix padded, Window window) {
        Layout layout = window.padded();
        int pixel = layout.channelsFirst() ? 1 : layout.channels();
        int line = layout.grid().width() * pixel;
        int channel = layout.channelsFirst() ? layout.grid().cells() : 1;
        Grid output = window.output();
        Grid stride = window.stride();
        Strides positions = new Strides(
                padded.stride(), output.height(), stride.height() * line, output.width(), stride.width() * pixel);
        Strides values = new Strides(
                channel,
                window.kernel().height(),
                window.dilation().height() * line,
                window.kernel().width(),
                window.dilation().width() * pixel);
        return new StridedRows(
                padded.data(),
                Math.multiplyExact(padded.rows(), output.cells()),
                positions,
                window.patchSize(),
                values);
    }

    /** Copies between images and the inside of their padded form, line by line. */
    private static void copyInside(HeapMatrix images, HeapMatrix padded, Window window, boolean intoPadded) {
        Layout layout = window.image();
        int pixel = layout.channelsFirst() ? 1 : layout.channels();
        int planes = layout.channels() / pixel;
        int length = layout.grid().width() * pixel;
        Grid outer = window.padded().grid();
        int lines = images.rows() * planes * layout.grid().height();
        int corner =
                (window.padding().height() * outer.width() + window.padding().width()) * pixel;
        Strides plain = new Strides(
                images.stride(), planes, layout.grid().cells(), layout.grid().height(), length);
        Strides inside = new Strides(
                padded.stride(), planes, outer.cells(), layout.grid().height(), outer.width() * pixel);
        for (int line = 0; line < lines; line++) {
            if (intoPadded) {
                System.arraycopy(
                        images.data(), plain.offset(line), padded.data(), corner + inside.offset(line), length);
            } else {
                System.arraycopy(
                        padded.data(), corner + inside.offset(line), images.data(), plain.offset(line), length);
            }
        }
    }
}
