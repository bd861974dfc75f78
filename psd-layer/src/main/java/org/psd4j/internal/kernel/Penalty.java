package org.psd4j.internal.kernel;

import java.util.Optional;

/** The terms of the loss that depend on the codes alone: λ·norm(z) + ridge·‖z‖², perhaps for z ≥ 0 only. */
public record Penalty(double lambda, Norm norm, double ridge, boolean nonNegative) {

    public Penalty {
        if (!(ridge >= 0 && Double.isFinite(ridge))) {
            throw new IllegalArgumentException("`ridge(...)` must be finite and at least 0, but got " + ridge + ".");
        }
    }

    /** The paper's λ‖z‖₁. */
    public static Penalty l1(double lambda, boolean nonNegative) {
        return new Penalty(lambda, Norm.l1(), 0, nonNegative);
    }

    /** Returns the same at another λ. */
    public Penalty at(double other) {
        return new Penalty(other, norm, ridge, nonNegative);
    }

    /** Whether it is the paper's, which treats every value alone and alike. */
    public boolean isPlain() {
        return norm.equals(Norm.l1()) && ridge == 0;
    }

    /** Returns the gradient for each row of codes, taken as zero where there is a corner. */
    public Matrix slope(Matrix codes) {
        Matrix ofNorm = norm.slope(codes).scaled(lambda);
        return ridge == 0 ? ofNorm : ofNorm.plus(2 * ridge, codes);
    }

    /** Takes each row v to the z that minimises ½‖z − v‖² + weight · penalty(z). */
    public Proximal proximal(double weight) {
        Proximal ofNorm = norm.proximal(weight * lambda);
        return new Proximal() {
            @Override
            public Matrix apply(Matrix rows, boolean[] finished) {
                Matrix shrunk = ofNorm.apply(nonNegative ? rows.map(Elementwise.POSITIVE_PART) : rows, finished);
                return ridge == 0 ? shrunk : shrunk.scaled(1 / (1 + 2 * weight * ridge));
            }

            @Override
            public Matrix tidied(Matrix codes) {
                Matrix tidied = ofNorm.tidied(codes);
                return nonNegative ? tidied.map(Elementwise.POSITIVE_PART) : tidied;
            }
        };
    }

    /**
     * Starts proximal gradient descent at these codes. A kernel path may join a plain penalty with the rest of the
     * step.
     */
    public Descent descend(Matrix start, Matrix target, Descent.Step step) {
        return (isPlain() ? start.fusedDescent(target, step, this) : Optional.<Descent>empty())
                .orElseGet(() -> new MatrixDescent(
                        start.variable(), start.variable(), target, step, proximal(step.penaltyWeight())));
    }
}
