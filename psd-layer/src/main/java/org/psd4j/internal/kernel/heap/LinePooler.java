package org.psd4j.internal.kernel.heap;

import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Regions.Span;
import org.psd4j.options.Pooling;

/** Pools one image's maps as their lines arrive from the top, into a band of its pooled lines. */
final class LinePooler {
    private final Regions regions;
    private final boolean max;
    private final HeapMatrix result;
    private final int stride;
    private final int image;
    private final int firstLine;
    private final int endLine;
    private final float[] narrowed;

    LinePooler(Regions regions, HeapMatrix result, int image, int firstLine, int endLine) {
        this.regions = regions;
        this.max = regions.kind() == Pooling.Kind.MAX;
        this.result = result;
        this.stride = result.stride();
        this.image = image;
        this.firstLine = firstLine;
        this.endLine = endLine;
        this.narrowed = new float[regions.columns().size() * stride];
    }

    static HeapMatrix pool(HeapMatrix maps, Regions regions) {
        Grid input = regions.input();
        int images = maps.rows() / input.cells();
        HeapMatrix result = new HeapMatrix(images * regions.output().cells(), maps.columns());
        for (int image = 0; image < images; image++) {
            LinePooler pooler =
                    new LinePooler(regions, result, image, 0, regions.rows().size());
            for (int y = 0; y < input.height(); y++) {
                pooler.add(y, maps.data(), (image * input.cells() + y * input.width()) * maps.stride());
            }
        }
        return result;
    }

    /** Takes line {@code y} of the maps, which starts at {@code at}. */
    void add(int y, float[] maps, int at) {
        for (int column = 0; column < regions.columns().size(); column++) {
            Span span = regions.columns().get(column);
            if (max) {
                Loops.IMAGES.largest(
                        maps, at + span.start() * stride, span.length(), stride, narrowed, column * stride);
            } else {
                Loops.IMAGES.mean(maps, at + span.start() * stride, span.length(), stride, narrowed, column * stride);
            }
        }
        for (int line = firstLine; line < endLine; line++) {
            Span span = regions.rows().get(line);
            if (y >= span.start() && y < span.end()) {
                fold(span, y, (image * regions.rows().size() + line) * narrowed.length);
            }
        }
    }

    private void fold(Span span, int y, int to) {
        if (!max) {
            Loops.FLAT.accumulate(narrowed, 0, 1f / span.length(), result.data(), to, narrowed.length);
        } else if (y == span.start()) {
            System.arraycopy(narrowed, 0, result.data(), to, narrowed.length);
        } else {
            Loops.IMAGES.keepLarger(narrowed, result.data(), to);
        }
    }
}
