package org.psd4j.solver.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.psd4j.internal.kernel.Vectors;

/** The factor L of a positive definite matrix LLᵀ that gains and loses rows, each in O(size²). */
public final class Cholesky {
    /** A new row this close to the span of the others, relative to its length squared, counts as dependent. */
    private static final double DEPENDENT = 1e-11;

    private final List<double[]> lower = new ArrayList<>();

    public int size() {
        return lower.size();
    }

    /**
     * Adds a last row, given the matrix's entries up to and including the diagonal. Returns false, changing nothing, if
     * that would make the matrix singular.
     */
    public boolean append(double[] entries) {
        int size = size();
        double[] row = Arrays.copyOf(entries, size + 1);
        solveLower(row);
        double pivot = entries[size] - Vectors.dot(row, row, size);
        if (!(pivot > DEPENDENT * entries[size])) {
            return false;
        }
        row[size] = Math.sqrt(pivot);
        lower.add(row);
        return true;
    }

    /** Removes a row and its column, then rotates away what that leaves above the diagonal. */
    public void remove(int index) {
        lower.remove(index);
        for (int i = index; i < size(); i++) {
            double[] pivot = lower.get(i);
            double length = Math.sqrt(pivot[i] * pivot[i] + pivot[i + 1] * pivot[i + 1]);
            double cos = pivot[i] / length;
            double sin = pivot[i + 1] / length;
            for (double[] row : lower.subList(i, size())) {
                double left = row[i];
                row[i] = cos * left + sin * row[i + 1];
                row[i + 1] = cos * row[i + 1] - sin * left;
            }
        }
    }

    /** Replaces the first {@code size()} values b with the solution of LLᵀx = b. */
    public void solve(double[] values) {
        solveLower(values);
        for (int i = size() - 1; i >= 0; i--) {
            double[] row = lower.get(i);
            values[i] /= row[i];
            Vectors.addScaled(values, -values[i], row, i);
        }
    }

    private void solveLower(double[] values) {
        for (int i = 0; i < size(); i++) {
            double[] row = lower.get(i);
            values[i] = (values[i] - Vectors.dot(row, values, i)) / row[i];
        }
    }
}
