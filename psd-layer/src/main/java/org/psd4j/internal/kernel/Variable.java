package org.psd4j.internal.kernel;

/** A matrix that training changes in place, and that outlives every scope. */
public interface Variable {
    /**
     * One step of Adam (Kingma and Ba, 2015), in DL4J's form.
     *
     * @param gradientFactor multiplies the gradient before anything else
     * @param rate the learning rate, with the correction for the moments' bias in it
     * @param unitRows whether each row is then scaled to unit length
     */
    record AdamStep(double gradientFactor, double rate, double beta1, double beta2, double epsilon, boolean unitRows) {}

    /** Returns the present values, valid until they next change. */
    Matrix value();

    void set(Matrix values);

    /** Replaces the given rows with those of {@code values}, in order. */
    void setRows(int[] rows, Matrix values);

    /** Updates the two moments and takes the step, in one pass. */
    void descend(Derivative gradient, Variable mean, Variable meanSquare, AdamStep step);
}
