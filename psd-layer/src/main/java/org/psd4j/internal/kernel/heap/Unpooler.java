package org.psd4j.internal.kernel.heap;

import org.psd4j.internal.kernel.Regions;
import org.psd4j.internal.kernel.Regions.Span;
import org.psd4j.options.Pooling;

/** Sends the gradient of pooled maps back to the positions that it came from. */
final class Unpooler {
    private Unpooler() {}

    static HeapMatrix unpool(HeapMatrix maps, Regions regions, HeapMatrix gradient) {
        HeapMatrix result = new HeapMatrix(maps.rows(), maps.columns());
        int stride = maps.stride();
        int lineStride = regions.input().width() * stride;
        boolean max = regions.kind() == Pooling.Kind.MAX;
        float[] maxima = max ? LinePooler.pool(maps, regions).data() : new float[0];
        float[] unclaimed = max ? gradient.data().clone() : gradient.data();
        int region = 0;
        for (int image = 0;
                image < result.data().length;
                image += regions.input().cells() * stride) {
            for (Span rows : regions.rows()) {
                for (Span columns : regions.columns()) {
                    float share = 1f / (rows.length() * columns.length());
                    for (int y = rows.start(); y < rows.end(); y++) {
                        for (int x = columns.start(); x < columns.end(); x++) {
                            int at = image + y * lineStride + x * stride;
                            if (max) {
                                Loops.IMAGES.claim(maps.data(), maxima, unclaimed, region, result.data(), at, stride);
                            } else {
                                Loops.FLAT.accumulate(unclaimed, region, share, result.data(), at, stride);
                            }
                        }
                    }
                    region += stride;
                }
            }
        }
        return result;
    }
}
