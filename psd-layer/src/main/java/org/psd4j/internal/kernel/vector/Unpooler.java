package org.psd4j.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.vector.Simd.LANES;
import static org.psd4j.internal.kernel.vector.Simd.SPECIES;

import jdk.incubator.vector.FloatVector;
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
                                claim(maps.data(), maxima, unclaimed, region, result.data(), at, stride);
                            } else {
                                spread(unclaimed, region, share, result.data(), at, stride);
                            }
                        }
                    }
                    region += stride;
                }
            }
        }
        return result;
    }

    private static void spread(float[] gradient, int region, float share, float[] out, int at, int stride) {
        for (int i = 0; i < stride; i += LANES) {
            fromArray(SPECIES, gradient, region + i)
                    .fma(broadcast(SPECIES, share), fromArray(SPECIES, out, at + i))
                    .intoArray(out, at + i);
        }
    }

    private static void claim(
            float[] maps, float[] maxima, float[] unclaimed, int region, float[] out, int at, int stride) {
        for (int i = 0; i < stride; i += LANES) {
            FloatVector available = fromArray(SPECIES, unclaimed, region + i);
            FloatVector claimed = broadcast(SPECIES, 0)
                    .blend(available, fromArray(SPECIES, maps, at + i).eq(fromArray(SPECIES, maxima, region + i)));
            available.sub(claimed).intoArray(unclaimed, region + i);
            fromArray(SPECIES, out, at + i).add(claimed).intoArray(out, at + i);
        }
    }
}
