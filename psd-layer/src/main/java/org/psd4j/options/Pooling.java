package org.psd4j.options;

import java.io.Serializable;
import java.util.Objects;

/**
 * Spatial pooling, such as {@code Pooling.average(12).stride(4)}. Only windows that fit wholly inside the maps count,
 * as in DL4J's Truncate mode.
 */
public record Pooling(Kind kind, int height, int width, int verticalStride, int horizontalStride)
        implements Serializable {

    /** How a window becomes one value. */
    public enum Kind {
        AVERAGE,
        MAX
    }

    public Pooling {
        Objects.requireNonNull(kind, "kind");
        if (Math.min(Math.min(height, width), Math.min(verticalStride, horizontalStride)) < 1) {
            throw new IllegalArgumentException(
                    "Pooling sizes and strides must be at least 1, but got %dx%d at stride %dx%d."
                            .formatted(height, width, verticalStride, horizontalStride));
        }
    }

    /** Averages square windows that do not overlap. */
    public static Pooling average(int size) {
        return average(size, size);
    }

    /** Averages windows that do not overlap. */
    public static Pooling average(int height, int width) {
        return new Pooling(Kind.AVERAGE, height, width, height, width);
    }

    /** Takes the maximum of square windows that do not overlap. */
    public static Pooling max(int size) {
        return max(size, size);
    }

    /** Takes the maximum of windows that do not overlap. */
    public static Pooling max(int height, int width) {
        return new Pooling(Kind.MAX, height, width, height, width);
    }

    /** Returns this pooling with windows {@code stride} apart in both directions. */
    public Pooling stride(int stride) {
        return stride(stride, stride);
    }

    /** Returns this pooling with other distances between its windows. */
    public Pooling stride(int vertical, int horizontal) {
        return new Pooling(kind, height, width, vertical, horizontal);
    }
}
