package org.psd4j.solver.internal;

import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** A dictionary that is a plain matrix. Many threads may share one. */
public final class DenseMap implements LinearMap {
    private final Matrix atoms;
    private final boolean reused;
    private @Nullable Hessian hessian;

    /** A map that is {@code reused} outlives the scope in which its Hessian is first needed. */
    public DenseMap(Matrix atoms, boolean reused) {
        this.atoms = atoms;
        this.reused = reused;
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
    public Matrix reconstruct(Codes codes) {
        return codes.times(atoms);
    }

    @Override
    public synchronized Hessian hessian(double[] direction) {
        if (hessian == null) {
            hessian = reused ? atoms.kernels().memory().unscoped(() -> makeHessian(direction)) : makeHessian(direction);
        }
        return hessian;
    }

    /** One product with the Gram matrix is cheaper than two with B while units are fewer than twice the inputs. */
    private Hessian makeHessian(double[] direction) {
        return Hessian.of(this, atoms.rows() < 2 * atoms.columns() ? atoms.gram() : null, direction);
    }
}
