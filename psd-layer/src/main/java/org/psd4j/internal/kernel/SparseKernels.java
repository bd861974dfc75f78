package org.psd4j.internal.kernel;

import java.util.Arrays;

/**
 * Arithmetic on a {@link Support}, whose values are a matrix with a column for each of its places. The defaults are the
 * reference: they write the codes out and use dense operations.
 */
public interface SparseKernels {
    /**
     * Returns the support with {@code count} more units in each row: those others with the largest gain ⊙ (x + bias),
     * by magnitude if {@code signed}. Of equals, the first wins.
     */
    default Support largest(Matrix x, Matrix bias, Matrix gain, boolean signed, Support taken, int count) {
        Matrix responses = x.plusRow(bias).timesRow(gain);
        double[] scores = (signed ? responses.map(Elementwise.ABS) : responses).toDoubles();
        Support result = taken.widened(count);
        for (int row = 0; row < x.rows(); row++) {
            int start = row * x.columns();
            boolean[] used = new boolean[x.columns()];
            Arrays.stream(taken.row(row)).forEach(unit -> used[unit] = true);
            for (int place = taken.active(); place < result.active(); place++) {
                int best = -1;
                for (int unit = 0; unit < used.length; unit++) {
                    best = !used[unit] && (best < 0 || scores[start + unit] > scores[start + best]) ? unit : best;
                }
                used[best] = true;
                result.indices()[row * result.active() + place] = best;
            }
        }
        return result;
    }

    /** Returns the products of the inputs with the filters that are {@link #largest}, and with those taken before. */
    default SparseMatrix strongest(
            Rows inputs, Matrix filters, Matrix bias, Matrix gain, boolean signed, Support taken, int count) {
        Matrix sums = inputs.timesTransposed(filters);
        Support support = largest(sums, bias, gain, signed, taken, count);
        return new SparseMatrix(support, pick(sums, support));
    }

    /** Picks the support's values out of a dense matrix. A matrix of one row serves every row. */
    default Matrix pick(Matrix dense, Support support) {
        double[] all = dense.toDoubles();
        int pitch = dense.rows() == 1 ? 0 : dense.columns();
        double[] picked = Vectors.generate(
                support.indices().length, at -> all[at / support.active() * pitch + support.indices()[at]]);
        return dense.kernels().matrix(picked, support.rows(), support.active());
    }

    /** The inverse of {@link #pick}, with zeros elsewhere. */
    default Matrix scatter(Matrix values, Support support) {
        double[] held = values.toDoubles();
        double[] all = new double[support.rows() * support.units()];
        for (int at = 0; at < held.length; at++) {
            all[at / support.active() * support.units() + support.indices()[at]] = held[at];
        }
        return values.kernels().matrix(all, support.rows(), support.units());
    }

    /** Returns each row's weighted sum of its atoms. */
    default Matrix combine(Matrix values, Support support, Matrix atoms) {
        return scatter(values, support).times(atoms);
    }

    /** Returns the dot product of each row of inputs with each of its atoms. */
    default Matrix dots(Matrix inputs, Support support, Matrix atoms) {
        return pick(inputs.timesTransposed(atoms), support);
    }
}
