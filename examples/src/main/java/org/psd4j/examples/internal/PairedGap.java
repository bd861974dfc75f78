package org.psd4j.examples.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** By how many points one method beats another, over several draws that are all scored on the same test samples. */
public final class PairedGap {
    private final int[] truth;
    private final List<double[]> gaps = new ArrayList<>();

    public PairedGap(int[] truth) {
        this.truth = truth.clone();
    }

    /** Adds the classes that each method predicted in one draw. */
    public void add(int[] method, int[] control) {
        gaps.add(IntStream.range(0, truth.length)
                .mapToDouble(row -> (method[row] == truth[row] ? 100 : 0) - (control[row] == truth[row] ? 100 : 0))
                .toArray());
    }

    public double mean() {
        return mean(byDraw());
    }

    /** Counts the luck of the draws and of the test samples. What they share counts twice, so it errs high. */
    public double standardError() {
        double[] bySample = IntStream.range(0, truth.length)
                .mapToDouble(
                        row -> mean(gaps.stream().mapToDouble(draw -> draw[row]).toArray()))
                .toArray();
        return Math.sqrt(varianceOfMean(byDraw()) + varianceOfMean(bySample));
    }

    private double[] byDraw() {
        return gaps.stream().mapToDouble(PairedGap::mean).toArray();
    }

    private static double mean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    private static double varianceOfMean(double[] values) {
        double mean = mean(values);
        return Arrays.stream(values)
                        .map(value -> (value - mean) * (value - mean))
                        .sum()
                / (values.length * (values.length - 1.0));
    }
}
