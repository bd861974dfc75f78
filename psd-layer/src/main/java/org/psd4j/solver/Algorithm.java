package org.psd4j.solver;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.InnerLoop;

/** A solver's core, bound to a dictionary. Its arguments have been checked. */
interface Algorithm {
    InnerLoop.Result solve(Matrix signals, double lambda, boolean nonNegative);
}
