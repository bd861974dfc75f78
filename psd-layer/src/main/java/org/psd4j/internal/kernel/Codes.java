package org.psd4j.internal.kernel;

/** Code vectors, one a row. A {@link Matrix} is the dense case; sparse codes hold a value for only some units. */
public interface Codes {
    /** The values that are held, with a row for each code vector. */
    Matrix values();

    /** How many units there are, held or not. */
    int units();

    /** Returns codes that hold other values for the same units. */
    Codes with(Matrix values);

    /** Returns a dense matrix's values for the units that these codes hold. */
    Matrix pick(Matrix dense);

    /** Returns a column for every unit. */
    Matrix dense();

    /** The unit whose value is at this place among the {@link #values}. */
    int unitAt(int row, int column);

    /** Adds each unit's own value, from a one-row matrix. */
    Codes plusRow(Matrix row);

    /** Multiplies by each unit's own value, from a one-row matrix. */
    Codes timesRow(Matrix row);

    /** Returns each code's weighted sum of the rows of {@code atoms}. */
    Matrix times(Matrix atoms);

    /** Returns the dot products of inputs and atoms, for the units that these codes hold. */
    Codes correlations(Rows inputs, Matrix atoms);

    /** Returns, for each unit, the sum of the inputs weighted by its codes. */
    Derivative weigh(Rows inputs);

    /** Returns one row, with each unit's sum. */
    Matrix columnSums();
}
