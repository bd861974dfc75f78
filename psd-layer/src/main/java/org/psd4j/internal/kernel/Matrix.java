package org.psd4j.internal.kernel;

import java.util.Optional;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * An immutable matrix on one kernel path. Operands must come from the same path, and shapes are the caller's to check.
 */
public interface Matrix extends Rows, Codes, Derivative {

    Kernels kernels();

    int columns();

    @Override
    default Matrix values() {
        return this;
    }

    @Override
    default int units() {
        return columns();
    }

    @Override
    default Matrix with(Matrix values) {
        return values;
    }

    @Override
    default Matrix pick(Matrix dense) {
        return dense;
    }

    @Override
    default Matrix dense() {
        return this;
    }

    @Override
    default int unitAt(int row, int column) {
        return column;
    }

    @Override
    default Matrix correlations(Rows inputs, Matrix atoms) {
        return inputs.timesTransposed(atoms);
    }

    @Override
    default Derivative weigh(Rows inputs) {
        return inputs instanceof Matrix matrix ? new WeightedSums(this, matrix) : inputs.weightedSums(this);
    }

    /** Returns the dot products of the rows with one another. */
    default Matrix gram() {
        return timesTransposed(this);
    }

    /** Returns this + factor · other. */
    Matrix plus(double factor, Matrix other);

    default Matrix plus(Matrix other) {
        return plus(1, other);
    }

    default Matrix minus(Matrix other) {
        return plus(-1, other);
    }

    Matrix scaled(double factor);

    /** Multiplies element by element. */
    Matrix multiplied(Matrix other);

    Matrix map(Elementwise function);

    @Override
    Matrix plusRow(Matrix row);

    @Override
    Matrix timesRow(Matrix row);

    /**
     * Moves each value towards zero by its column's threshold, and stops there. If {@code nonNegative}, negative values
     * become zero too.
     */
    Matrix shrunk(Matrix thresholds, boolean nonNegative);

    @Override
    Matrix scaleRows(double[] factors);

    /** Adds each row's own offset to all of its values. */
    Matrix shiftRows(double[] offsets);

    double[] rowSums();

    /** Returns the dot product of each row with the same row of {@code other}. */
    double[] rowDots(Matrix other);

    default double sum() {
        return Vectors.sum(rowSums());
    }

    default double squaredNorm() {
        return Vectors.sum(rowDots(this));
    }

    /** Subtracts each row's mean from it. */
    default Matrix centredRows() {
        // In two passes, the second taking out the rounding of the first, so that a constant row becomes exactly zero.
        Matrix centred = this;
        for (int pass = 0; pass < 2; pass++) {
            centred = centred.shiftRows(Vectors.map(centred.rowSums(), sum -> -sum / columns()));
        }
        return centred;
    }

    /** Subtracts its own mean from each run of {@code group} neighbouring values in a row. */
    default Matrix centredGroups(int group) {
        return group == columns()
                ? centredRows()
                : reshaped(rows() * (columns() / group), group).centredRows().reshaped(rows(), columns());
    }

    /** Scales each row to unit length; a zero row stays zero. */
    default Matrix unitRows() {
        return scaleRows(Vectors.map(rowDots(this), square -> square > 0 ? 1 / Math.sqrt(square) : 0));
    }

    Matrix transposed();

    /** Cuts the rows into equal blocks, transposes each, and stacks the results. */
    Matrix transposed(int blocks);

    /** Returns the same values, in row order, in another shape. */
    Matrix reshaped(int rows, int columns);

    Matrix rowRange(int from, int to);

    Matrix columnRange(int from, int to);

    /** Returns these columns followed by those of {@code right}. */
    Matrix beside(Matrix right);

    /** Takes each row as an image, and returns its patches: image by image, position by position. */
    Rows patches(Window window);

    /** The adjoint of {@link #patches}: takes each row as a patch, and adds it into its place in an image. */
    Matrix overlapAdd(Window window);

    /** Pools maps, which have a row for each position of each image. */
    Matrix pooled(Regions regions);

    /** Returns the gradient for these maps, given that for their pooled form. The first of equal maxima takes it. */
    Matrix unpooled(Regions regions, Matrix gradient);

    /** Starts a descent at these codes that takes each step in one pass, if this kernel path has one. */
    default Optional<Descent> fusedDescent(Matrix target, Descent.Step step, Penalty penalty) {
        return Optional.empty();
    }

    /** Returns the values in row order. */
    double[] toDoubles();

    /** Writes the values, in row order, into a contiguous array. */
    void writeTo(INDArray array, long offset);

    @Override
    Matrix detached();

    /** Returns a copy that can change in place. */
    Variable variable();
}
