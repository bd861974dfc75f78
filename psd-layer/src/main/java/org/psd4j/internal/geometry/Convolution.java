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
        boolean centred,
        Grid dilation) {

    /** DL4J's convolution modes. */
    public enum Mode {
        TRUNCATE,
        STRICT,
        SAME,
        CAUSAL
    }

    /** The same convolution with its taps this far apart. */
    Convolution dilated(Grid spacing) {
        return new Convolution(label, channels, kernel, stride, padding, mode, channelsFirst, centred, spacing);
    }

    /** How much of the input a filter covers. */
    Grid span() {
        return Window.span(kernel, dilation);
    }

    /** Slides the kernel over an input, or says why that cannot be done. */
    public Window window(Layout input) {
        Window window = uncheckedWindow(input);
        Grid size = input.grid();
        if (Math.min(window.output().height(), window.output().width()) < 1) {
            throw new IllegalArgumentException("%s has a %s kernel, which does not fit an input of %s with padding %s."
                    .formatted(label, kernel, size, padding));
        }
        int spareRows = (size.height() + 2 * padding.height() - span().height()) % stride.height();
        int spareColumns = (size.width() + 2 * padding.width() - span().width()) % stride.width();
        if (mode == Mode.STRICT && spareRows + spareColumns > 0) {
            throw new IllegalArgumentException(
                    "%s has a %s kernel at stride %s, which does not tile an input of %s exactly. Use Truncate or Same."
                            .formatted(label, kernel, stride, size));
        }
        return window;
    }

    /** The window over an input that has code maps of this size, and no rows or columns to spare. */
    public Window windowGiving(Grid maps) {
        if (mode == Mode.SAME || mode == Mode.CAUSAL) {
            Grid size = new Grid(maps.height() * stride.height(), maps.width() * stride.width());
            return uncheckedWindow(new Layout(channels, size, channelsFirst));
        }
        Grid size = new Grid(
                Math.max(1, (maps.height() - 1) * stride.height() + span().height() - 2 * padding.height()),
                Math.max(1, (maps.width() - 1) * stride.width() + span().width() - 2 * padding.width()));
        return new Window(new Layout(channels, size, channelsFirst), kernel, stride, padding, maps, dilation);
    }

    Window uncheckedWindow(Layout input) {
        Grid span = span();
        Window solid =
                switch (mode) {
                    case TRUNCATE, STRICT -> Window.truncated(input, span, stride, padding);
                    case SAME -> Window.same(input, span, stride);
                    case CAUSAL ->
                        new Window(
                                input,
                                span,
                                stride,
                                new Grid(span.height() - 1, span.width() - 1),
                                Window.same(input, span, stride).output());
                };
        return solid.dilated(kernel, dilation);
    }
}
