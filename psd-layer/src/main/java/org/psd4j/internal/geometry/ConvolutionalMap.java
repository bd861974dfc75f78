package org.psd4j.internal.geometry;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.solver.internal.Hessian;
import org.psd4j.solver.internal.LinearMap;

/** A dictionary whose atoms are placed at every position of a window, and add up to a whole image. */
record ConvolutionalMap(Matrix atoms, Window window) implements LinearMap {
    @Override
    public int codeRows() {
        return window.output().cells();
    }

    @Override
    public Rows inputs(Matrix samples) {
        return samples.patches(window);
    }

    @Override
    public Matrix reconstruct(Codes codes) {
        return codes.times(atoms).overlapAdd(window);
    }

    @Override
    public Hessian hessian(double[] direction) {
        return Hessian.of(this, null, direction);
    }
}
