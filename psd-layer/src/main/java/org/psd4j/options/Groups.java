package org.psd4j.options;

import java.io.Serializable;
import java.util.stream.IntStream;

/**
 * Units that are penalised together, by λ times the length of each group's codes, so that they tend to be active
 * together. Make one with {@link #blocks} or {@link #torus}.
 *
 * @param height the map's rows, or 0 for blocks
 * @param width the map's columns, or 0 for blocks
 * @param size the units in a block, or along one side of a neighbourhood
 * @param stride how far apart neighbouring groups start
 */
public record Groups(int height, int width, int size, int stride) implements Serializable {

    public Groups {
        boolean blocks = height == 0 && width == 0;
        if (size < 1 || stride < 1 || (blocks && stride != size)) {
            throw new IllegalArgumentException(
                    "Groups need a size and a stride of at least 1, which for blocks are equal, but got %d and %d."
                            .formatted(size, stride));
        }
        if (!blocks && (stride > size || size > Math.min(height, width) || height % stride + width % stride > 0)) {
            throw new IllegalArgumentException(
                    ("Neighbourhoods of %d at stride %d cannot cover a map of %dx%d evenly. They must fit the map,"
                                    + " and the stride must divide its sides and not exceed their size.")
                            .formatted(size, stride, height, width));
        }
    }

    /** {@return disjoint groups, each of so many neighbouring units} */
    public static Groups blocks(int size) {
        return new Groups(0, 0, size, size);
    }

    /**
     * Lays the units out row by row on a map whose edges wrap round, so that similar filters gather (Kavukcuoglu,
     * Ranzato, Fergus and LeCun, 2009).
     *
     * @return overlapping neighbourhoods of 4×4 units, two apart
     */
    public static Groups torus(int height, int width) {
        return torus(height, width, 4, 2);
    }

    /**
     * {@return a {@link #torus(int, int) map} with neighbourhoods of {@code size} × {@code size} units, {@code stride}
     * apart}
     */
    public static Groups torus(int height, int width, int size, int stride) {
        if (height < 1 || width < 1) {
            throw new IllegalArgumentException("A map needs positive sides, but got %dx%d.".formatted(height, width));
        }
        return new Groups(height, width, size, stride);
    }

    /**
     * {@return the units of each group, in the order of a layer's outputs}
     *
     * @throws IllegalArgumentException if these groups cannot hold exactly so many units
     */
    public int[][] members(int units) {
        if (height == 0 ? units % size != 0 : units != (long) height * width) {
            throw new IllegalArgumentException("%d units do not fill %s.".formatted(units, this));
        }
        int across = width / stride;
        return IntStream.range(0, height == 0 ? units / size : height / stride * across)
                .mapToObj(group -> height == 0
                        ? IntStream.range(group * size, (group + 1) * size)
                        : IntStream.range(0, size * size)
                                .map(cell -> (group / across * stride + cell / size) % height * width
                                        + (group % across * stride + cell % size) % width))
                .map(IntStream::toArray)
                .toArray(int[][]::new);
    }

    @Override
    public String toString() {
        return height == 0
                ? "blocks of " + size
                : "a %dx%d map with neighbourhoods of %3$dx%3$d at stride %4$d".formatted(height, width, size, stride);
    }
}
