package org.psd4j.internal.kernel;

/**
 * A kernel sliding over images. A patch lists its values by channel, then row, then column, whatever the image's
 * layout, and is zero where it leaves the image.
 *
 * @param padding how far the first patch starts above and to the left of the image
 * @param output how many positions there are
 * @param dilation how far apart the kernel's taps lie
 */
public record Window(Layout image, Grid kernel, Grid stride, Grid padding, Grid output, Grid dilation) {
    public Window(Layout image, Grid kernel, Grid stride, Grid padding, Grid output) {
        this(image, kernel, stride, padding, output, Grid.POINT);
    }

    /** How much of the image a kernel covers when its taps lie this far apart. */
    public static Grid span(Grid kernel, Grid dilation) {
        return new Grid((kernel.height() - 1) * dilation.height() + 1, (kernel.width() - 1) * dilation.width() + 1);
    }

    /** Returns the same positions with a dilated kernel, whose {@link #span} must be this window's kernel. */
    public Window dilated(Grid taps, Grid spacing) {
        return new Window(image, taps, stride, padding, output, spacing);
    }

    /** The one position that a dense layer has: each sample is its own only patch. */
    public static Window whole(int width) {
        return new Window(Layout.flat(width), Grid.POINT, Grid.POINT, new Grid(0, 0), Grid.POINT);
    }

    /** Every position at which the kernel fits the image, padded equally on both sides. */
    public static Window truncated(Layout image, Grid kernel, Grid stride, Grid padding) {
        Grid output = new Grid(
                Math.floorDiv(image.grid().height() + 2 * padding.height() - kernel.height(), stride.height()) + 1,
                Math.floorDiv(image.grid().width() + 2 * padding.width() - kernel.width(), stride.width()) + 1);
        return new Window(image, kernel, stride, padding, output);
    }

    /** DL4J's Same mode: ⌈size / stride⌉ positions, with any odd padding at the far end. */
    public static Window same(Layout image, Grid kernel, Grid stride) {
        Grid size = image.grid();
        Grid output = new Grid((size.height() - 1) / stride.height() + 1, (size.width() - 1) / stride.width() + 1);
        Grid reach = new Window(image, kernel, stride, Grid.POINT, output).reach();
        Grid padding = new Grid(
                Math.max(0, reach.height() - size.height()) / 2, Math.max(0, reach.width() - size.width()) / 2);
        return new Window(image, kernel, stride, padding, output);
    }

    /** Whether each sample is its own only patch. */
    public boolean isWhole() {
        return equals(whole(image.channels()));
    }

    public int patchSize() {
        return image.channels() * kernel.cells();
    }

    /** The image with as much padding around it as the patches touch. */
    public Layout padded() {
        Grid reach = reach();
        Grid grid = new Grid(
                Math.max(reach.height(), padding.height() + image.grid().height()),
                Math.max(reach.width(), padding.width() + image.grid().width()));
        return new Layout(image.channels(), grid, image.channelsFirst());
    }

    private Grid reach() {
        Grid span = span(kernel, dilation);
        return new Grid(
                (output.height() - 1) * stride.height() + span.height(),
                (output.width() - 1) * stride.width() + span.width());
    }
}
