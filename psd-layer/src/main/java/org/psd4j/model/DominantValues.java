package org.psd4j.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds, in one pass, the few values that set the scale of all the others, such as a 1e30 that marks a failed reading.
 * A heavy tail thins out gradually, whereas these lie beyond a gap.
 */
final class DominantValues {
    /** Distances are measured from the median of this many first samples. */
    private static final int SAMPLES_FOR_MEDIAN = 31;
    /** More values than this share are a part of the data, and no accident. */
    private static final double GREATEST_SHARE = 0.05;
    /** A warning needs values this many times as far out as any other, which inflate the scale this many times. */
    private static final double WARNING_GAP = 10;

    private static final double WARNING_INFLATION = 3;
    /** Beyond this gap, the other values are all but equal once they are scaled. */
    private static final double REFUSAL_GAP = 1e6;
    /** Among fewer values, wide gaps arise by chance, so nothing is refused and a warning needs a wider one. */
    private static final int ENOUGH_VALUES = 20;

    private static final double WARNING_GAP_AMONG_FEW = 1e3;

    private static final int MOST_WARNINGS = 5;

    private final boolean byColumn;
    private final List<Distances> groups;
    private final List<double[]> first = new ArrayList<>();
    private double[] median = {};
    private int samples;

    /** Judges each column by itself or, where all columns share a scale, whole samples. */
    DominantValues(int width, boolean byColumn) {
        this.byColumn = byColumn;
        groups = Stream.generate(Distances::new).limit(byColumn ? width : 1).toList();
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
        List<Finding> findings = groups.stream()
                .flatMap(group -> group.findings().stream().max(Comparator.comparingDouble(Finding::gap)).stream())
                .sorted(Comparator.comparing(Finding::fatal)
                        .thenComparingDouble(Finding::gap)
                        .reversed())
                .limit(MOST_WARNINGS)
                .toList();
        for (Finding finding : findings) {
            String message = String.format(
                    Locale.ROOT,
                    "%s: the value %s dominates the scale. It lies %s%.2g times as far out as the rest of %s, so %s."
                            + " Correct it, remove its row, or take logarithms.",
                    place.apply(finding.cell().row(), finding.cell().column()),
                    (float) finding.cell().value(),
                    finding.count() > 1 ? "with %d more, at least ".formatted(finding.count() - 1) : "",
                    finding.gap(),
                    byColumn ? "its column" : "the data",
                    finding.fatal() ? "nothing can be learnt from the rest" : "the rest counts for little");
            if (finding.fatal()) {
                throw new IllegalArgumentException(message);
            }
            warnings.accept(message);
        }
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

        /** Tries each cut between two bins. */
        List<Finding> findings() {
            DoubleSummaryStatistics all = new DoubleSummaryStatistics();
            bins.values().forEach(all::combine);
            DoubleSummaryStatistics rest = new DoubleSummaryStatistics();
            List<Finding> findings = new ArrayList<>();
            for (DoubleSummaryStatistics bin : bins.values()) {
                long beyond = all.getCount() - rest.getCount();
                if (rest.getCount() > 0 && (double) beyond <= Math.max(1, GREATEST_SHARE * (double) all.getCount())) {
                    double gap = Math.sqrt(bin.getMin() / rest.getMax());
                    boolean enough = rest.getCount() >= ENOUGH_VALUES;
                    if (gap >= (enough ? WARNING_GAP : WARNING_GAP_AMONG_FEW)
                            && Math.sqrt(all.getAverage() / rest.getAverage()) >= WARNING_INFLATION) {
                        findings.add(new Finding(farthest, beyond, gap, enough && gap >= REFUSAL_GAP));
                    }
                }
                rest.combine(bin);
            }
            return findings;
        }
    }
}
