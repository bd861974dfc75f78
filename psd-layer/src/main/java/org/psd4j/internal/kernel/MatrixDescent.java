package org.psd4j.internal.kernel;

/** The inner loop's step, spelt out in matrix operations, for any penalty on any kernel path. */
record MatrixDescent(Variable v, Variable z, Matrix target, Descent.Step step, Proximal proximal) implements Descent {
    @Override
    public Matrix point() {
        return v.value();
    }

    @Override
    public Matrix codes() {
        return proximal.tidied(z.value());
    }

    @Override
    public Movement advance(Matrix curvature, double[] momentum, boolean[] finished) {
        Matrix slope = curvature.plus(step.alpha(), point()).minus(target);
        Matrix next = proximal.apply(point().plus(-step.size(), slope), finished)
                .scaleRows(Vectors.generate(finished.length, row -> finished[row] ? 0 : 1))
                .plus(z.value().scaleRows(Vectors.generate(finished.length, row -> finished[row] ? 1 : 0)));
        Matrix moved = next.minus(point());
        Matrix change = next.minus(z.value());
        Movement movement = new Movement(moved.rowDots(moved), next.rowDots(next), moved.rowDots(change));
        v.set(next.plus(change.scaleRows(momentum)));
        z.set(next);
        return movement;
    }
}
