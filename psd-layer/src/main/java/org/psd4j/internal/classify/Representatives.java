package org.psd4j.internal.classify;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Vectors;

/**
 * Chooses points that stand for the rest: the one nearest to each centre of k-means (Hacohen, Dekel and Weinshall,
 * 2022). Points that are already chosen are centres that never move, so the new centres settle elsewhere.
 */
final class Representatives {
    private static final int ITERATIONS = 25;
    private static final int MOST_RESTARTS = 10;

    /** The restarts together place about this many centres. With many centres, one run is as good as another. */
    private static final int CENTRES_IN_ALL = 500;

    private final Matrix points;
    private final Kernels kernels;
    private final double[] values;
    private final int[] chosen;

    /** Each point's squared distance from the nearest chosen one. */
    private final double[] uncovered;

    private record Clusters(Matrix centres, int[] sizes, double error) {}

    /** Takes points of unit length, and those of them that are already chosen. */
    Representatives(Matrix points, int[] chosen) {
        this.points = points;
        this.chosen = chosen;
        kernels = points.kernels();
        values = points.toDoubles();
        // No two points of unit length are further apart than 2.
        uncovered = chosen.length == 0
                ? Vectors.generate(points.rows(), any -> 4)
                : distances(points.select(chosen), nearest(points.select(chosen)));
    }

    /** Returns that many more points, starting with those that stand for the most. */
    int[] choose(int count, SplittableRandom random) {
        Clusters best = Stream.generate(() -> settle(seeds(count, random)))
                .limit(Math.max(1, Math.min(MOST_RESTARTS, CENTRES_IN_ALL / count)))
                .min(Comparator.comparingDouble(Clusters::error))
                .orElseThrow();
        BitSet taken = new BitSet();
        Arrays.stream(chosen).forEach(taken::set);
        int[] picks = IntStream.range(0, count)
                .boxed()
                .sorted(Comparator.comparingInt(centre -> -best.sizes()[centre]))
                .mapToInt(Integer::intValue)
                .toArray();
        for (int rank = 0; rank < count; rank++) {
            double[] closeness = dots(best.centres().rowRange(picks[rank], picks[rank] + 1));
            picks[rank] = taken.nextClearBit(0);
            for (int point = picks[rank]; point < closeness.length; point = taken.nextClearBit(point + 1)) {
                picks[rank] = closeness[point] > closeness[picks[rank]] ? point : picks[rank];
            }
            taken.set(picks[rank]);
        }
        return picks;
    }

    /** Greedy k-means++: each seed is the best of a few points that are drawn by their squared distance. */
    private Matrix seeds(int count, SplittableRandom random) {
        double[] gaps = uncovered.clone();
        int size = gaps.length;
        int[] seeds = new int[count];
        for (int seed = 0; seed < count; seed++) {
            double total = Vectors.sum(gaps);
            int[] tries = IntStream.range(0, 2 + (int) Math.log(count))
                    .map(any -> drawn(gaps, total * random.nextDouble()))
                    .toArray();
            double[] dots = dots(points.select(tries));
            double[] gains = new double[tries.length];
            int best = 0;
            for (int trial = 0; trial < tries.length; trial++) {
                for (int point = 0; point < size; point++) {
                    gains[trial] += Math.max(0, gaps[point] - (2 - 2 * dots[trial * size + point]));
                }
                best = gains[trial] > gains[best] ? trial : best;
            }
            seeds[seed] = tries[best];
            for (int point = 0; point < size; point++) {
                gaps[point] = Math.max(0, Math.min(gaps[point], 2 - 2 * dots[best * size + point]));
            }
        }
        return points.select(seeds);
    }

    private static int drawn(double[] weights, double mass) {
        int index = 0;
        for (double sum = weights[0]; sum < mass && index < weights.length - 1; sum += weights[index]) {
            index++;
        }
        return index;
    }

    /** Lloyd's iterations, over the points that are nearer to a new centre than to a chosen point. */
    private Clusters settle(Matrix seeds) {
        int width = points.columns();
        Clusters clusters = new Clusters(seeds, new int[0], Double.POSITIVE_INFINITY);
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            int[] nearest = nearest(clusters.centres());
            double[] distances = distances(clusters.centres(), nearest);
            double[] means = clusters.centres().toDoubles();
            int[] sizes = new int[seeds.rows()];
            double error = 0;
            for (int point = 0; point < nearest.length; point++) {
                error += Math.min(distances[point], uncovered[point]);
                if (distances[point] < uncovered[point]) {
                    double share = 1.0 / ++sizes[nearest[point]];
                    for (int i = 0, at = nearest[point] * width; i < width; i++, at++) {
                        means[at] += share * (values[point * width + i] - means[at]);
                    }
                }
            }
            if (error >= clusters.error()) {
                break;
            }
            clusters = new Clusters(kernels.matrix(means, sizes.length, width), sizes, error);
        }
        return clusters;
    }

    private int[] nearest(Matrix centres) {
        Matrix bias = kernels.row(centres.rowDots(centres)).scaled(-0.5);
        return Arrays.stream(NeighbourGraph.best(points, centres, bias, 1))
                .mapToInt(one -> one[0])
                .toArray();
    }

    private double[] distances(Matrix centres, int[] nearest) {
        return kernels.memory().scoped(() -> {
            Matrix offsets = points.minus(centres.select(nearest));
            return offsets.rowDots(offsets);
        });
    }

    /** Returns the dot products of each of a few rows with all points, row after row. */
    private double[] dots(Matrix few) {
        return kernels.memory().scoped(() -> few.timesTransposed(points).toDoubles());
    }
}
