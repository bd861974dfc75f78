package org.psd4j.internal.coding;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Rows;
import org.psd4j.internal.kernel.Window;
import org.psd4j.solver.internal.LinearMap;

/** A dictionary whose atoms are placed at every position of a window, and add up to a whole image. */
public final class ConvolutionalMap implements LinearMap {
    private final Matrix atoms;
    private final Matrix dictionary;
    private final Window window;

    public ConvolutionalMap(Matrix atoms, Window window) {
        this.atoms = atoms;
        this.dictionary = atoms.transposed();
        this.window = window;
    }

    @Override
    public Matrix atoms() {
        return atoms;
    }

    @Override
    public int codeRows() {
        return window.output().cells();
    }

    @Override
    public Rows inputs(Matrix samples) {
        return samples.patches(window);
    }

    @Override
    public Matrix reconstruct(Matrix codes) {
        return codes.times(atoms).overlapped(window);
    }

    @Override
    public Matrix correlate(Matrix samples) {
        return inputs(samples).times(dictionary);
    }
}
