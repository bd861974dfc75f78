package org.psd4j.internal.kernel;

/** Codes that hold the same number of units in each row, and cost only what they hold. */
public record SparseMatrix(Support support, Matrix values) implements Codes {
    @Override
    public int units() {
        return support.units();
    }

    @Override
    public SparseMatrix with(Matrix other) {
        return new SparseMatrix(support, other);
    }

    @Override
    public Matrix pick(Matrix dense) {
        return kernels().pick(dense, support);
    }

    @Override
    public Matrix dense() {
        return kernels().scatter(values, support);
    }

    @Override
    public int unitAt(int row, int column) {
        return support.indices()[row * support.active() + column];
    }

    @Override
    public Codes plusRow(Matrix row) {
        return with(values.plus(pick(row)));
    }

    @Override
    public Codes timesRow(Matrix row) {
        return with(values.multiplied(pick(row)));
    }

    @Override
    public Matrix times(Matrix atoms) {
        return kernels().combine(values, support, atoms);
    }

    @Override
    public Codes correlations(Rows inputs, Matrix atoms) {
        return with(kernels().dots(inputs.dense(), support, atoms));
    }

    @Override
    public Derivative weigh(Rows inputs) {
        return new WeightedSums(this, inputs.dense());
    }

    @Override
    public Matrix columnSums() {
        double[] held = values.toDoubles();
        double[] sums = new double[support.units()];
        for (int at = 0; at < held.length; at++) {
            sums[support.indices()[at]] += held[at];
        }
        return values.kernels().row(sums);
    }

    private SparseKernels kernels() {
        return values.kernels().sparse();
    }
}
