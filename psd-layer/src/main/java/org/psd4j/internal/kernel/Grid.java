package org.psd4j.internal.kernel;

/** A height and a width: of an image, a kernel or a stride. */
public record Grid(int height, int width) {
    public static final Grid POINT = new Grid(1, 1);

    public int cells() {
        return Math.multiplyExact(height, width);
    }

    @Override
    public String toString() {
        return height + "x" + width;
    }
}
