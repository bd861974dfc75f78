package org.psd4j.internal.geometry;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Window;

/**
 * How a layer's filters slide over its input. A dense layer is the case of one position.
 *
 * @param label how messages name the layer
 * @param centred whether each training sample loses its mean, and each filter too
 */
public record Convolution(
        String label,
        int channels,
        Grid kernel,
        Grid stride,
        Grid padding,
        Mode mode,
        boolean channelsFirst,
        boolean centred) {

    /** DL4J's convolution modes. */
    public enum Mode {
        TRUNCATE,
        STRICT,
        SAME
    }

    /** Slides the kernel over an input, or says why that cannot be done. */
    public Window window(Layout input) {
        Window window = uncheckedWindow(input);
        Grid size = input.grid();
        if (Math.min(window.output().height(), window.output().width()) < 1) {
            throw new IllegalArgumentException("%s has a %s kernel, which does not fit an input of %s with padding %s."
                    .formatted(label, kernel, size, padding));
        }
        int spareRows = (size.height() + 2 * padding.height() - kernel.height()) % stride.height();
        int spareColumns = (size.width() + 2 * padding.width() - kernel.width()) % stride.width();
        if (mode == Mode.STRICT && spareRows + spareColumns > 0) {
            throw new IllegalArgumentException(
                    "%s has a %s kernel at stride %s, which does not tile an input of %s exactly. Use Truncate or Same."
                            .formatted(label, kernel, stride, size));
        }
        return window;
    }

    /** The window over an input that has code maps of this size, and no rows or columns to spare. */
    public Window windowGiving(Grid maps) {
        if (mode == Mode.SAME) {
            Grid size = new Grid(maps.height() * stride.height(), maps.width() * stride.width());
            return uncheckedWindow(new Layout(channels, size, channelsFirst));
        }
        Grid size = new Grid(
                Math.max(1, (maps.height() - 1) * stride.height() + kernel.height() - 2 * padding.height()),
                Math.max(1, (maps.width() - 1) * stride.width() + kernel.width() - 2 * padding.width()));
        return new Window(new Layout(channels, size, channelsFirst), kernel, stride, padding, maps);
    }

    Window uncheckedWindow(Layout input) {
        return mode == Mode.SAME
                ? Window.same(input, kernel, stride)
                : Window.truncated(input, kernel, stride, padding);
    }
}
