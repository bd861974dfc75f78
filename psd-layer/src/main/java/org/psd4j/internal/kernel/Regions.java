package org.psd4j.internal.kernel;

import java.util.List;
import java.util.stream.IntStream;
import org.psd4j.options.Pooling;

/** The rectangles that pooling summarises: every pair of a row span and a column span. */
public record Regions(Pooling.Kind kind, Grid input, List<Span> rows, List<Span> columns) {

    /** From {@code start} up to, but not including, {@code end}. */
    public record Span(int start, int end) {
        public int length() {
            return end - start;
        }
    }

    /** Sliding windows. There are none if the window is larger than the input. */
    public static Regions sliding(Pooling pooling, Grid input) {
        return new Regions(
                pooling.kind(),
                input,
                slide(input.height(), pooling.height(), pooling.verticalStride()),
                slide(input.width(), pooling.width(), pooling.horizontalStride()));
    }

    /** A grid of {@code cells} by {@code cells} that covers the input, rounding outward so that none is empty. */
    public static Regions divided(Pooling.Kind kind, int cells, Grid input) {
        return new Regions(kind, input, divide(input.height(), cells), divide(input.width(), cells));
    }

    public Grid output() {
        return new Grid(rows.size(), columns.size());
    }

    private static List<Span> slide(int length, int size, int stride) {
        return IntStream.iterate(0, start -> start + size <= length, start -> start + stride)
                .mapToObj(start -> new Span(start, start + size))
                .toList();
    }

    private static List<Span> divide(int length, int cells) {
        return IntStream.range(0, cells)
                .mapToObj(cell -> new Span(cell * length / cells, ((cell + 1) * length + cells - 1) / cells))
                .toList();
    }
}
