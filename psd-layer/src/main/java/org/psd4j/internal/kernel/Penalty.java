package org.psd4j.internal.kernel;

/** The term of the loss that keeps codes sparse. A descent needs nothing of it but its proximal step. */
public interface Penalty {
    /** Returns, for each row v, the z that minimises ½‖z − v‖² + weight · penalty(z). */
    Matrix proximal(Matrix rows, double weight);

    boolean nonNegative();

    /** Starts proximal gradient descent at these codes. */
    default Descent descend(Matrix start, Matrix target, Descent.Step step) {
        return new MatrixDescent(start.variable(), start.variable(), target, step, this);
    }

    /** The paper's λ‖z‖₁. */
    record L1(double lambda, boolean nonNegative) implements Penalty {
        @Override
        public Matrix proximal(Matrix rows, double weight) {
            return rows.shrunk(rows.kernels().filled(1, rows.columns(), weight * lambda), nonNegative);
        }

        /** Shrinking acts on each value alone, so a kernel path can join it with the rest of the step. */
        @Override
        public Descent descend(Matrix start, Matrix target, Descent.Step step) {
            return start.fusedDescent(target, step, this).orElseGet(() -> Penalty.super.descend(start, target, step));
        }
    }
}
