package org.psd4j.internal.kernel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.psd4j.options.Groups;

/**
 * The sum of the lengths of groups of codes, which may overlap. It works on the codes transposed, with an array for
 * each unit, so that its loops run along the batch and the compiler vectorises them.
 */
public final class GroupNorm implements Norm {

    /** With overlapping groups, each proximal step takes this many sweeps over them. */
    private static final int SWEEPS = 2;

    private final int[][] members;
    private final int units;
    private final List<int[]> cells;

    public GroupNorm(Groups groups, int units) {
        this.members = groups.members(units);
        this.units = units;
        List<List<Integer>> groupsOf =
                Stream.<List<Integer>>generate(ArrayList::new).limit(units).toList();
        IntStream.range(0, members.length)
                .forEach(group -> Arrays.stream(members[group])
                        .forEach(unit -> groupsOf.get(unit).add(group)));
        cells = IntStream.range(0, units).boxed().collect(Collectors.groupingBy(groupsOf::get)).values().stream()
                .filter(cell -> cell.size() > 1)
                .map(cell -> cell.stream().mapToInt(Integer::intValue).toArray())
                .toList();
    }

    public int groups() {
        return members.length;
    }

    @Override
    public int groupSize() {
        return members[0].length;
    }

    @Override
    public List<int[]> cells() {
        return cells;
    }

    /** Returns a column for each group. */
    public Matrix lengths(Matrix codes) {
        double[][] byUnit = byColumn(codes);
        return fromColumns(
                codes.kernels(),
                Arrays.stream(members).map(group -> lengths(byUnit, group)).toArray(double[][]::new));
    }

    /** Returns the gradient for the codes, given that for their {@link #lengths}. */
    public Matrix backward(Matrix codes, Matrix gradient) {
        double[][] byUnit = byColumn(codes);
        double[][] byGroup = byColumn(gradient);
        double[][] factors = new double[units][codes.rows()];
        for (int group = 0; group < members.length; group++) {
            double[] lengths = lengths(byUnit, members[group]);
            double[] pull = byGroup[group];
            Arrays.setAll(pull, row -> lengths[row] > 0 ? pull[row] / lengths[row] : 0);
            for (int unit : members[group]) {
                Vectors.addScaled(factors[unit], 1, pull);
            }
        }
        for (int unit = 0; unit < units; unit++) {
            multiply(byUnit[unit], factors[unit]);
        }
        return fromColumns(codes.kernels(), byUnit);
    }

    @Override
    public double sum(Matrix codes) {
        return lengths(codes).sum();
    }

    @Override
    public Matrix slope(Matrix codes) {
        return backward(codes, codes.kernels().filled(codes.rows(), members.length, 1));
    }

    @Override
    public Proximal proximal(double threshold) {
        return new DualDescent(threshold);
    }

    /**
     * Block coordinate descent on the dual (Jenatton, Mairal, Obozinski and Bach, 2011): z = v − Σ ξ, where each group
     * in turn takes as its ξ as much of what is left as fits in a ball. One sweep is exact for disjoint groups.
     */
    private final class DualDescent implements Proximal {

        private final double threshold;

        /** ξ, by group, member and row. */
        private double[][][] taken = {};

        /** By group and row: 0 if the group took all that was left, and otherwise 1. */
        private double[][] alive = {};

        DualDescent(double threshold) {
            this.threshold = threshold;
        }

        @Override
        public Matrix apply(Matrix rows, boolean[] finished) {
            if (taken.length == 0) {
                taken = new double[members.length][groupSize()][rows.rows()];
                alive = new double[members.length][rows.rows()];
            }
            double[][] codes = byColumn(rows);
            for (int group = 0; group < members.length; group++) {
                add(codes, members[group], -1, taken[group]);
            }
            int sweeps = members.length * groupSize() == units ? 1 : SWEEPS;
            for (int step = 0; step < sweeps * members.length; step++) {
                retake(codes, step % members.length, finished);
            }
            return fromColumns(rows.kernels(), codes);
        }

        /** A group that fits in its ball is zero at the solution, though later groups may have left a trace in it. */
        @Override
        public Matrix tidied(Matrix codes) {
            double[][] byUnit = byColumn(codes);
            for (int group = 0; group < alive.length; group++) {
                for (int unit : members[group]) {
                    multiply(byUnit[unit], alive[group]);
                }
            }
            return fromColumns(codes.kernels(), byUnit);
        }

        private void retake(double[][] codes, int group, boolean[] finished) {
            add(codes, members[group], 1, taken[group]);
            double[] shares = lengths(codes, members[group]);
            for (int row = 0; row < shares.length; row++) {
                shares[row] = shares[row] > threshold ? threshold / shares[row] : 1;
                if (!finished[row]) {
                    alive[group][row] = shares[row] < 1 ? 1 : 0;
                }
            }
            for (int place = 0; place < groupSize(); place++) {
                System.arraycopy(codes[members[group][place]], 0, taken[group][place], 0, shares.length);
                multiply(taken[group][place], shares);
            }
            add(codes, members[group], -1, taken[group]);
        }
    }

    private static void add(double[][] codes, int[] group, double factor, double[][] values) {
        for (int place = 0; place < group.length; place++) {
            Vectors.addScaled(codes[group[place]], factor, values[place]);
        }
    }

    private static double[] lengths(double[][] codes, int[] group) {
        double[] sums = new double[codes[0].length];
        for (int unit : group) {
            double[] values = codes[unit];
            for (int row = 0; row < sums.length; row++) {
                sums[row] += values[row] * values[row];
            }
        }
        return Vectors.map(sums, Math::sqrt);
    }

    private static void multiply(double[] values, double[] factors) {
        for (int row = 0; row < values.length; row++) {
            values[row] *= factors[row];
        }
    }

    private static double[][] byColumn(Matrix matrix) {
        return Vectors.rows(matrix.transposed());
    }

    private static Matrix fromColumns(Kernels kernels, double[][] columns) {
        return Vectors.matrix(kernels, columns).transposed();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GroupNorm norm && Arrays.deepEquals(members, norm.members);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(members);
    }
}
