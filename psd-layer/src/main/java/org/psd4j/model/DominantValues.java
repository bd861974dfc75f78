package org.psd4j.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds, in one pass, the values that set the scale of all the others, such as a -9999 that marks a failed reading. A
 * heavy tail thins out gradually, whereas these lie beyond a gap. One repeated value, a filler, is found however many
 * rows hold it. Values that differ from each other are found only while they are at most half of the data.
 */
final class DominantValues {
    /** Distances are measured from the median of this many first samples. */
    private static final int SAMPLES_FOR_MEDIAN = 31;
    /** More values than this share may be a part of the data, so they draw a warning and are never refused. */
    private static final double GREATEST_SHARE_REFUSED = 0.05;
    /** A warning needs values this many times as far out as any other, which inflate the scale this many times. */
    private static final double WARNING_GAP = 10;

    private static final double WARNING_INFLATION = 3;
    /** Beyond this gap, the other values are all but equal once they are scaled. */
    private static final double REFUSAL_GAP = 1e6;
    /** Among fewer values, wide gaps arise by chance, so nothing is refused and a warning needs a wider one. */
    private static final int ENOUGH_VALUES = 20;

    private static final double WARNING_GAP_AMONG_FEW = 1e3;

    private static final int MOST_WARNINGS = 5;

    private static final Comparator<Finding> SEVERITY =
            Comparator.comparing(Finding::fatal).thenComparingDouble(Finding::gap);

    private final boolean byColumn;
    private final List<Distances> groups;
    private final List<Extremes> extremes;
    private final List<double[]> first = new ArrayList<>();
    private double[] median = {};
    private int samples;

    /** Judges each column by itself or, where all columns share a scale, whole samples. */
    DominantValues(int width, boolean byColumn) {
        this.byColumn = byColumn;
        groups = Stream.generate(Distances::new).limit(byColumn ? width : 1).toList();
        extremes = Stream.generate(Extremes::new).limit(byColumn ? width : 0).toList();
    }

    void add(double[] sample) {
        if (median.length > 0) {
            measure(sample);
            return;
        }
        first.add(sample);
        if (first.size() == SAMPLES_FOR_MEDIAN) {
            measureFirst();
        }
    }

    /** Warns of dominant values, or throws {@link IllegalArgumentException} if they leave nothing to learn. */
    void report(BiFunction<Integer, Integer, String> place, Consumer<String> warnings) {
        if (!first.isEmpty()) {
            measureFirst();
        }
        List<Finding> far = IntStream.range(0, groups.size())
                .boxed()
                .flatMap(group -> groups.get(group).findings(level(group)).stream().max(SEVERITY).stream())
                .toList();
        List<Finding> fillers = extremes.stream().flatMap(Extremes::fillers).toList();
        // A column is named once. Unless it stops the run, a filler says more than a distance does.
        Map<Integer, Finding> worst = new TreeMap<>();
        far.stream()
                .filter(Finding::fatal)
                .forEach(finding -> worst.put(finding.cell().column(), finding));
        Stream.concat(fillers.stream(), far.stream())
                .forEach(finding -> worst.putIfAbsent(finding.cell().column(), finding));
        for (Finding finding : worst.values().stream()
                .sorted(SEVERITY.reversed())
                .limit(MOST_WARNINGS)
                .toList()) {
            String message = place.apply(finding.cell().row(), finding.cell().column()) + ": " + describe(finding);
            if (finding.fatal()) {
                throw new IllegalArgumentException(message);
            }
            warnings.accept(message);
        }
    }

    /** Returns how far the median of a column, or of whole samples, is from zero. */
    private double level(int group) {
        return byColumn
                ? Math.abs(median[group])
                : Math.sqrt(Arrays.stream(median).map(value -> value * value).sum());
    }

    private String describe(Finding finding) {
        String others = finding.count() > 1
                ? String.format(
                        Locale.ROOT,
                        "with %d more (%.1f%% of the rows), at least ",
                        finding.count() - 1,
                        100.0 * finding.count() / samples)
                : "";
        return String.format(
                Locale.ROOT,
                "the value %s dominates the scale. %s %s%s times as far out as the rest of %s, so %s."
                        + " If it marks a missing value, name it in `missingValues(...)`."
                        + " Otherwise correct it, remove its row, or take logarithms.",
                (float) finding.cell().value(),
                byColumn ? "It lies" : "Its row lies",
                others,
                finding.gap() < 1e6 ? Math.round(finding.gap()) : String.format(Locale.ROOT, "%.1e", finding.gap()),
                byColumn ? "its column" : "the data",
                finding.fatal() ? "nothing can be learnt from the rest" : "the rest counts for little");
    }

    private void measureFirst() {
        median = new double[first.get(0).length];
        Arrays.setAll(
                median,
                column ->
                        first.stream().mapToDouble(row -> row[column]).sorted().toArray()[first.size() / 2]);
        first.forEach(this::measure);
        first.clear();
    }

    private void measure(double[] sample) {
        double squares = 0;
        double largest = 0;
        int farthest = 0;
        for (int column = 0; column < sample.length; column++) {
            double square = (sample[column] - median[column]) * (sample[column] - median[column]);
            if (byColumn) {
                extremes.get(column).add(samples, column, sample[column]);
                groups.get(column).add(square, samples, column, sample[column]);
            } else if (square > largest) {
                largest = square;
                farthest = column;
            }
            squares += square;
        }
        if (!byColumn) {
            groups.get(0).add(squares, samples, farthest, sample[farthest]);
        }
        samples++;
    }

    private record Cell(int row, int column, double value) {}

    private record Finding(Cell cell, long count, double gap, boolean fatal) {}

    /** Counts a column's lowest and highest values. Unlike a median, these show a filler that most rows hold. */
    private static final class Extremes {
        private final End low = new End(-1);
        private final End high = new End(1);
        private long count;

        void add(int row, int column, double value) {
            low.add(row, column, value);
            high.add(row, column, value);
            count++;
        }

        Stream<Finding> fillers() {
            return Stream.concat(filler(low, high), filler(high, low));
        }

        private Stream<Finding> filler(End end, End opposite) {
            double range = end.next + opposite.outermost;
            double gap = (end.outermost - end.next) / range;
            return end.count > 1 && count - end.count >= ENOUGH_VALUES && range > 0 && gap >= WARNING_GAP
                    ? Stream.of(new Finding(end.first, end.count, gap, false))
                    : Stream.empty();
        }
    }

    /** The two outermost values at one end of a column, multiplied by a sign so that outwards is always up. */
    private static final class End {
        private final int sign;
        private double outermost = Double.NEGATIVE_INFINITY;
        private double next = Double.NEGATIVE_INFINITY;
        private Cell first = new Cell(0, 0, 0);
        private long count;

        End(int sign) {
            this.sign = sign;
        }

        void add(int row, int column, double value) {
            if (sign * value > outermost) {
                next = outermost;
                outermost = sign * value;
                first = new Cell(row, column, value);
                count = 1;
            } else if (sign * value == outermost) {
                count++;
            } else {
                next = Math.max(next, sign * value);
            }
        }
    }

    /** Squared distances that are not zero, in bins by exponent, so that a huge one cannot swamp the others' sum. */
    private static final class Distances {
        private final NavigableMap<Integer, DoubleSummaryStatistics> bins = new TreeMap<>();
        private Cell farthest = new Cell(0, 0, 0);
        private double largest;

        void add(double square, int row, int column, double value) {
            if (square > 0) {
                bins.computeIfAbsent(Math.getExponent(square) >> 2, exponent -> new DoubleSummaryStatistics())
                        .accept(square);
            }
            if (square > largest) {
                largest = square;
                farthest = new Cell(row, column, value);
            }
        }

        /** Tries each cut between two bins. The level is the median's distance from zero. */
        List<Finding> findings(double level) {
            DoubleSummaryStatistics all = new DoubleSummaryStatistics();
            bins.values().forEach(all::combine);
            DoubleSummaryStatistics rest = new DoubleSummaryStatistics();
            List<Finding> findings = new ArrayList<>();
            for (DoubleSummaryStatistics bin : bins.values()) {
                long beyond = all.getCount() - rest.getCount();
                if (rest.getCount() > 0 && beyond <= rest.getCount()) {
                    double gap = Math.sqrt(bin.getMin() / rest.getMax());
                    boolean enough = rest.getCount() >= ENOUGH_VALUES;
                    boolean few = (double) beyond <= Math.max(1, GREATEST_SHARE_REFUSED * (double) all.getCount());
                    // A coarse sensor that jitters about 32 is often at 31 or 33, which is far only beside the jitter.
                    boolean otherMagnitude = Math.sqrt(bin.getMin()) >= WARNING_GAP * level;
                    if ((few || (enough && otherMagnitude))
                            && gap >= (enough ? WARNING_GAP : WARNING_GAP_AMONG_FEW)
                            && Math.sqrt(all.getAverage() / rest.getAverage()) >= WARNING_INFLATION) {
                        findings.add(new Finding(farthest, beyond, gap, enough && few && gap >= REFUSAL_GAP));
                    }
                }
                rest.combine(bin);
            }
            return findings;
        }
    }
}
