package org.psd4j.solver.internal;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;

/**
 * A Gram matrix whose rows are computed when first needed, since a sparse code needs few. Many threads may share one.
 */
public final class Gram {

    private final AtomicReferenceArray<double[]> rows;
    private final IntFunction<double[]> source;

    Gram(int atoms, IntFunction<double[]> source) {
        this.rows = new AtomicReferenceArray<>(atoms);
        this.source = source;
    }

    int atoms() {
        return rows.length();
    }

    /** Returns an atom's dot product with every atom. The caller must not change it. */
    public double[] row(int atom) {
        double[] row = rows.get(atom);
        if (row == null) {
            row = source.apply(atom);
            rows.set(atom, row);
        }
        return row;
    }
}
