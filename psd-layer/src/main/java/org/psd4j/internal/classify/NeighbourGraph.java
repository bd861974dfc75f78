package org.psd4j.internal.classify;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Support;
import org.psd4j.spi.Workers;

/** Joins each point to its nearest neighbours by angle, and averages values along those links. */
final class NeighbourGraph {
    private static final int NEIGHBOURS = 10;
    private static final int ROWS_PER_CHUNK = 144;

    private final int[][] links;

    /** Takes points of unit length. A link counts for both of its ends. */
    NeighbourGraph(Matrix points) {
        // A point is its own nearest neighbour, so one more is asked for.
        int[][] nearest = best(
                points, points, points.kernels().filled(1, points.rows(), 0), Math.min(points.rows(), NEIGHBOURS + 1));
        IntStream.Builder[] ends = new IntStream.Builder[nearest.length];
        Arrays.setAll(ends, any -> IntStream.builder());
        for (int point = 0; point < nearest.length; point++) {
            for (int other : nearest[point]) {
                if (other != point) {
                    ends[point].add(other);
                    ends[other].add(point);
                }
            }
        }
        links = Arrays.stream(ends)
                .map(some -> some.build().distinct().toArray())
                .toArray(int[][]::new);
    }

    /** Returns, for each point, the candidates that have the largest dot product with it, plus their bias. */
    static int[][] best(Matrix points, Matrix candidates, Matrix bias, int count) {
        Kernels kernels = points.kernels();
        Matrix ones = kernels.filled(1, candidates.rows(), 1);
        int[][] best = new int[points.rows()][];
        kernels.chunks().forEach(best.length, ROWS_PER_CHUNK, (from, to) -> {
            Support found = kernels.sparse()
                    .strongest(
                            points.rowRange(from, to),
                            candidates,
                            bias,
                            ones,
                            false,
                            Support.empty(to - from, candidates.rows()),
                            count)
                    .support();
            IntStream.range(from, to).forEach(point -> best[point] = found.row(point - from));
        });
        return best;
    }

    /** Writes factor · S · values to {@code out}, where S = D^(−½)·A·D^(−½) for the links A and the degrees D. */
    void average(float[][] values, double factor, float[][] out) {
        Workers.forEachChunk(links.length, ROWS_PER_CHUNK, (from, to) -> {
            for (int point = from; point < to; point++) {
                Arrays.fill(out[point], 0);
                for (int other : links[point]) {
                    add(
                            out[point],
                            (float) (factor / Math.sqrt((double) links[point].length * links[other].length)),
                            values[other]);
                }
            }
        });
    }

    private static void add(float[] sums, float factor, float[] values) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += factor * values[i];
        }
    }
}
