package org.psd4j.internal.anomaly;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Workers;

/**
 * Measures how far a sample x is from the nearest of some unit atoms b. With u = xA + c, the score is ‖u − zb‖ for the
 * best atom and the best z ≥ 0, divided by the root of the number of x's known values. A NaN in x is a missing value,
 * and takes whatever value makes that distance least. Threads may share an instance.
 *
 * <p>It works in doubles, because ‖u‖² and (b·u)² nearly cancel. Each sum has one order, so a sample's result does not
 * depend on the rest of its batch.
 */
public final class NearestAtom {
    /** An atom with less than this outside a span explains nothing there but rounding. */
    private static final double LEAST_SQUARED_LENGTH = 1e-9;
    /** So many samples share each pass over the map, which is too large for the cache with thousands of atoms. */
    private static final int BLOCK = 8;
    /** A task of fewer multiplications than this is not worth handing to another thread. */
    private static final int LEAST_TASK = 1 << 18;

    /** The rows of A, each followed by its dot product with every atom, so that one product gives u and every b·u. */
    private final double[][] map;
    /** The offset c, followed by its dot products likewise. */
    private final double[] offset;

    private final int outputs;
    private final int channels;
    private final Gaps none;
    /** A dead sensor leaves the same gaps in sample after sample, so the latest are kept. */
    private volatile Gaps latest;

    /**
     * What a sample's score is, and why.
     *
     * @param score at most {@code Float.MAX_VALUE}, so that it survives sums and a cast; 0 if every value is missing
     * @param channel the one to {@link Blame}, or −1 if every value is missing
     */
    public record Finding(double score, int channel) {}

    /**
     * Prepares to score.
     *
     * @param map A, [inputs, outputs], with each channel's inputs side by side
     * @param offset c, [outputs]
     * @param atoms [outputs, atoms], whose columns are rescaled to unit length
     */
    public NearestAtom(double[][] map, double[] offset, double[][] atoms, int channels) {
        this.channels = channels;
        outputs = offset.length;
        double[] lengths = Vectors.generate(atoms[0].length, atom -> {
            double[] column = Vectors.generate(atoms.length, output -> atoms[output][atom]);
            return Math.sqrt(Vectors.dot(column, column));
        });
        this.map = new double[map.length][];
        Workers.forEachChunk(map.length, rowsPerTask(atoms), (from, to) -> {
            double[][] rows = withResponses(Arrays.copyOfRange(map, from, to), atoms, lengths);
            System.arraycopy(rows, 0, this.map, from, rows.length);
        });
        this.offset = withResponses(new double[][] {offset}, atoms, lengths)[0];
        none = new Gaps(new BitSet());
        latest = none;
    }

    /** Scores [samples, inputs] without looking for the channels to blame, which is quicker. */
    public double[] scores(double[][] samples) {
        return examine(samples, false).stream().mapToDouble(Finding::score).toArray();
    }

    /** Scores [samples, inputs]. An infinite value counts as the largest finite one. */
    public List<Finding> examine(double[][] samples) {
        return examine(samples, true);
    }

    private List<Finding> examine(double[][] samples, boolean blames) {
        Finding[] findings = new Finding[samples.length];
        Workers.forEachChunk(samples.length, rowsPerTask(map), (from, to) -> {
            // The score is proportional to (x, c), so both are scaled down until no square can overflow. A power of two
            // does that without rounding.
            double[][] known = new double[to - from][];
            double[][] mapped = new double[to - from][];
            double[] scales = new double[to - from];
            for (int row = 0; row < known.length; row++) {
                double[] finite = Vectors.map(samples[from + row], NearestAtom::finite);
                double scale = Math.scalb(1.0, -Math.max(0, Math.getExponent(Vectors.largestMagnitude(finite))));
                scales[row] = scale;
                known[row] = Vectors.map(finite, value -> value * scale);
                mapped[row] = new double[offset.length];
                Vectors.addScaled(mapped[row], scale, offset);
            }
            addProduct(mapped, known, map);
            for (int row = 0; row < known.length; row++) {
                findings[from + row] = examine(mapped[row], scales[row], gapsIn(samples[from + row]), blames);
            }
        });
        return List.of(findings);
    }

    private Finding examine(double[] mapped, double scale, Gaps gaps, boolean blames) {
        int known = map.length - gaps.places.cardinality();
        if (known == 0) {
            return new Finding(0, -1);
        }
        gaps.span.removeFrom(mapped);
        int nearest = 0;
        double most = 0;
        for (int atom = 0; atom < gaps.squaredLengths.length; atom++) {
            double explained = explained(mapped[outputs + atom], gaps.squaredLengths[atom]);
            if (explained > most) {
                nearest = atom;
                most = explained;
            }
        }
        double score = Math.sqrt(Math.max(0, Vectors.dot(mapped, mapped, outputs) - most) / known) / scale;
        return new Finding(
                Math.min(score, Float.MAX_VALUE), blames ? gaps.blame().channel(mapped, nearest) : -1);
    }

    /** Returns how much of a sample's squared length an atom explains, given their dot product. */
    static double explained(double response, double squaredLength) {
        return response > 0 && squaredLength > LEAST_SQUARED_LENGTH ? response * response / squaredLength : 0;
    }

    private Gaps gapsIn(double[] sample) {
        BitSet places = new BitSet();
        for (int input = 0; input < sample.length; input++) {
            if (Double.isNaN(sample[input])) {
                places.set(input);
            }
        }
        Gaps gaps = places.isEmpty() ? none : latest;
        if (!gaps.places.equals(places)) {
            gaps = new Gaps(places);
            latest = gaps;
        }
        return gaps;
    }

    private List<double[]> rows(IntStream inputs) {
        return inputs.mapToObj(input -> map[input]).toList();
    }

    private static double finite(double value) {
        return Double.isNaN(value) ? 0 : Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, value));
    }

    private static double[][] withResponses(double[][] rows, double[][] atoms, double[] lengths) {
        double[][] responses = new double[rows.length][lengths.length];
        addProduct(responses, rows, atoms);
        Arrays.setAll(
                responses,
                row -> Vectors.generate(
                        atoms.length + lengths.length,
                        i -> i < atoms.length
                                ? rows[row][i]
                                : responses[row][i - atoms.length] / lengths[i - atoms.length]));
        return responses;
    }

    private static int rowsPerTask(double[][] right) {
        return BLOCK * (int) Math.max(1, LEAST_TASK / ((long) BLOCK * right.length * right[0].length));
    }

    /** Adds left · right to the sums. The innermost loop runs over whole arrays, which the compiler vectorises. */
    private static void addProduct(double[][] sums, double[][] left, double[][] right) {
        for (int first = 0; first < sums.length; first += BLOCK) {
            for (int k = 0; k < right.length; k++) {
                for (int row = first; row < Math.min(sums.length, first + BLOCK); row++) {
                    Vectors.addScaled(sums[row], left[row][k], right[k]);
                }
            }
        }
    }

    /** What follows from the places of a sample's missing values. */
    private final class Gaps {
        private final BitSet places;
        private final Span span;
        /** [atoms]: each atom's squared length outside the span. */
        private final double[] squaredLengths;
        /** Made on first use, since it takes far longer than a score. */
        private @Nullable Blame blame;

        Gaps(BitSet places) {
            this.places = places;
            span = Span.empty(outputs).addedBy(rows(places.stream()));
            squaredLengths = span.remainders(Vectors.generate(offset.length - outputs, atom -> 1));
        }

        synchronized Blame blame() {
            if (blame == null) {
                int steps = map.length / channels;
                List<Span> spans = IntStream.range(0, channels)
                        .mapToObj(channel -> IntStream.range(channel * steps, (channel + 1) * steps))
                        .map(inputs -> span.addedBy(rows(inputs.filter(input -> !places.get(input)))))
                        .toList();
                blame = new Blame(spans, squaredLengths);
            }
            return blame;
        }
    }
}
