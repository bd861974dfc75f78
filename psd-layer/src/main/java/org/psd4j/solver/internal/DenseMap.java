package org.psd4j.solver.internal;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Descent;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** A dictionary that is a plain matrix. */
public final class DenseMap implements LinearMap {
    private final Matrix atoms;
    private final Matrix dictionary;
    private final @Nullable Matrix gram;

    public DenseMap(Matrix atoms) {
        this.atoms = atoms;
        this.dictionary = atoms.transposed();
        // One product with the Gram matrix is cheaper than two with B up to this size.
        this.gram = atoms.rows() < 2 * atoms.columns() ? atoms.times(dictionary) : null;
    }

    @Override
    public Matrix atoms() {
        return atoms;
    }

    @Override
    public int codeRows() {
        return 1;
    }

    @Override
    public Rows inputs(Matrix samples) {
        return samples;
    }

    @Override
    public Matrix reconstruct(Matrix codes) {
        return codes.times(atoms);
    }

    @Override
    public Matrix correlate(Matrix samples) {
        return samples.times(dictionary);
    }

    @Override
    public Matrix normal(Matrix codes) {
        return gram == null ? LinearMap.super.normal(codes) : codes.times(gram);
    }

    @Override
    public Matrix normal(Descent descent, boolean[] finished) {
        return gram == null ? normal(descent.point()) : descent.pointTimes(gram, finished);
    }
}
