package org.psd4j.solver.internal;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;

/** What a dictionary B does to codes. Samples have a row each; their codes have {@link #codeRows} rows each. */
public interface LinearMap {
    /** B's columns, one a row. */
    Matrix atoms();

    int codeRows();

    /** The part of the samples that each row of codes describes. */
    Rows inputs(Matrix samples);

    /** Bz. */
    Matrix reconstruct(Codes codes);

    /** Bᵀy. */
    default Matrix correlate(Matrix samples) {
        return inputs(samples).timesTransposed(atoms());
    }

    /** Prepares BᵀB, which only iterative solvers need, given an earlier {@link Hessian#direction} or an empty one. */
    Hessian hessian(double[] direction);

    default Hessian hessian() {
        return hessian(new double[0]);
    }

    /** Returns this map with its Hessian made, so that several threads and scopes inside this one may use it. */
    default LinearMap with(Hessian hessian) {
        return new Prepared(this, hessian);
    }

    /** See {@link #with}. */
    record Prepared(LinearMap map, Hessian made) implements LinearMap {
        @Override
        public Matrix atoms() {
            return map.atoms();
        }

        @Override
        public int codeRows() {
            return map.codeRows();
        }

        @Override
        public Rows inputs(Matrix samples) {
            return map.inputs(samples);
        }

        @Override
        public Matrix reconstruct(Codes codes) {
            return map.reconstruct(codes);
        }

        @Override
        public Hessian hessian(double[] direction) {
            return made;
        }
    }
}
