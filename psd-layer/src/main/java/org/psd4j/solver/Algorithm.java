package org.psd4j.solver;

import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.internal.kernel.Matrix;

/** A solver's core, bound to a dictionary. Its arguments have been checked. */
interface Algorithm {
    InnerLoop.Result solve(Matrix signals, double lambda);
}
