package org.psd4j.internal.kernel.heap;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static org.psd4j.internal.kernel.heap.Simd.LANES;
import static org.psd4j.internal.kernel.heap.VectorLanes.INTS;
import static org.psd4j.internal.kernel.heap.VectorLanes.SPECIES;

import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;

/**
 * The image loops, a vector at a time. Do not split the two mixing loops: at over 325 bytes each they are never
 * inlined, and when they are inlined, Java 17 boxes their vectors.
 */
final class VectorImageLoops extends ImageLoops {
    /** A vector that is loaded from {@code LANES - n} on has all bits set in its first n lanes. */
    private static final int[] FIRST_LANES =
            IntStream.range(0, 2 * LANES).map(lane -> lane < LANES ? -1 : 0).toArray();

    private static final int SHORTEST_RUN = 3;

    @Override
    void mixLines(float[] lines, int lineStride, float[] out, int at, int pointStride) {
        for (int i = 0; i < lineStride; i += LANES) {
            FloatVector d0 = fromArray(SPECIES, lines, i);
            FloatVector d1 = fromArray(SPECIES, lines, i + lineStride);
            FloatVector d2 = fromArray(SPECIES, lines, i + 2 * lineStride);
            FloatVector d3 = fromArray(SPECIES, lines, i + 3 * lineStride);
            FloatVector d4 = fromArray(SPECIES, lines, i + 4 * lineStride);
            FloatVector d5 = fromArray(SPECIES, lines, i + 5 * lineStride);
            FloatVector even = d4.sub(d2);
            FloatVector odd = d3.sub(d1);
            FloatVector evenAtOne = d2.fma(broadcast(SPECIES, -4), d4);
            FloatVector oddAtOne = d1.fma(broadcast(SPECIES, -4), d3);
            d0.sub(d2).fma(broadcast(SPECIES, 4), even).intoArray(out, at + i);
            evenAtOne.add(oddAtOne).intoArray(out, at + i + pointStride);
            evenAtOne.sub(oddAtOne).intoArray(out, at + i + 2 * pointStride);
            odd.fma(broadcast(SPECIES, 2), even).intoArray(out, at + i + 3 * pointStride);
            odd.fma(broadcast(SPECIES, -2), even).intoArray(out, at + i + 4 * pointStride);
            odd.fma(broadcast(SPECIES, -4), d5.sub(d3)).intoArray(out, at + i + 5 * pointStride);
        }
    }

    @Override
    void mixSums(float[] sums, int pointStride, float[] out, int outAt, int lines, int lineSize) {
        for (int line = 0; line < lines; line += 4) {
            int from = line / 4 * lineSize;
            int at = outAt + line * lineSize;
            for (int i = 0; i < lineSize; i += LANES) {
                FloatVector m0 = fromArray(SPECIES, sums, from + i);
                FloatVector m1 = fromArray(SPECIES, sums, from + i + pointStride);
                FloatVector m2 = fromArray(SPECIES, sums, from + i + 2 * pointStride);
                FloatVector m3 = fromArray(SPECIES, sums, from + i + 3 * pointStride);
                FloatVector m4 = fromArray(SPECIES, sums, from + i + 4 * pointStride);
                FloatVector m5 = fromArray(SPECIES, sums, from + i + 5 * pointStride);
                FloatVector evenAtOne = m1.add(m2);
                FloatVector oddAtOne = m1.sub(m2);
                FloatVector evenAtTwo = m3.add(m4);
                FloatVector oddAtTwo = m3.sub(m4);
                m0.add(evenAtOne).add(evenAtTwo).intoArray(out, at + i);
                if (line + 1 < lines) {
                    oddAtTwo.fma(broadcast(SPECIES, 2), oddAtOne).intoArray(out, at + i + lineSize);
                }
                if (line + 2 < lines) {
                    evenAtTwo.fma(broadcast(SPECIES, 4), evenAtOne).intoArray(out, at + i + 2 * lineSize);
                }
                if (line + 3 < lines) {
                    oddAtTwo.fma(broadcast(SPECIES, 8), oddAtOne).add(m5).intoArray(out, at + i + 3 * lineSize);
                }
            }
        }
    }

    @Override
    void mean(float[] maps, int start, int count, int stride, float[] narrowed, int to) {
        for (int channel = 0; channel < stride; channel += 2 * LANES) {
            FloatVector low = broadcast(SPECIES, 0);
            FloatVector high = broadcast(SPECIES, 0);
            for (int i = 0; i < count; i++) {
                low = low.add(fromArray(SPECIES, maps, start + i * stride + channel));
                high = high.add(fromArray(SPECIES, maps, start + i * stride + channel + LANES));
            }
            low.mul(1f / count).intoArray(narrowed, to + channel);
            high.mul(1f / count).intoArray(narrowed, to + channel + LANES);
        }
    }

    @Override
    void largest(float[] maps, int start, int count, int stride, float[] narrowed, int to) {
        for (int channel = 0; channel < stride; channel += LANES) {
            FloatVector largest = broadcast(SPECIES, Float.NEGATIVE_INFINITY);
            for (int i = 0; i < count; i++) {
                largest = largest.max(fromArray(SPECIES, maps, start + i * stride + channel));
            }
            largest.intoArray(narrowed, to + channel);
        }
    }

    @Override
    void claim(float[] maps, float[] maxima, float[] unclaimed, int region, float[] out, int at, int stride) {
        for (int i = 0; i < stride; i += LANES) {
            FloatVector available = fromArray(SPECIES, unclaimed, region + i);
            FloatVector claimed = broadcast(SPECIES, 0)
                    .blend(available, fromArray(SPECIES, maps, at + i).eq(fromArray(SPECIES, maxima, region + i)));
            available.sub(claimed).intoArray(unclaimed, region + i);
            fromArray(SPECIES, out, at + i).add(claimed).intoArray(out, at + i);
        }
    }

    /** Takes patches far apart in turn, since a load that overlaps a recent store has to wait for it. */
    private static void addVectors(HeapMatrix patches, int at, int run, float[] images, int[] starts, int step) {
        float[] values = patches.data();
        IntVector kept = IntVector.fromArray(INTS, FIRST_LANES, LANES - run);
        for (int first = 0; first < LANES; first++) {
            for (int patch = first; patch < starts.length; patch += LANES) {
                fromArray(SPECIES, values, at + patch * patches.stride())
                        .reinterpretAsInts()
                        .and(kept)
                        .reinterpretAsFloats()
                        .add(fromArray(SPECIES, images, starts[patch] + step))
                        .intoArray(images, starts[patch] + step);
            }
        }
    }

    @Override
    void addToPatches(HeapMatrix patches, int at, int run, float[] images, int[] starts, int step) {
        int last = starts.length - 1;
        if (run >= SHORTEST_RUN
                && at + last * patches.stride() + LANES <= patches.data().length
                && starts[last] + step + LANES <= images.length) {
            addVectors(patches, at, run, images, starts, step);
        } else {
            super.addToPatches(patches, at, run, images, starts, step);
        }
    }

    @Override
    void keepLarger(float[] x, float[] out, int at) {
        for (int i = 0; i < x.length; i += LANES) {
            fromArray(SPECIES, x, i).max(fromArray(SPECIES, out, at + i)).intoArray(out, at + i);
        }
    }
}
