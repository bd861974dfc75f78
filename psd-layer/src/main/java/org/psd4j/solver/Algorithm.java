package org.psd4j.solver;

import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Penalty;
import org.psd4j.solver.internal.GramProblem;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;
import org.psd4j.solver.internal.Stopping;

/** A solver's core. Its arguments have been checked. */
interface Algorithm {

    InnerLoop.Result solve(LinearMap map, Matrix signals, Penalty penalty, Stopping stopping);

    /**
     * Returns the map with whatever is worth computing once, or refuses a penalty that this algorithm cannot honour.
     */
    LinearMap prepare(LinearMap map, Penalty penalty);

    /** Pretraining's inner loop with α = 0 or, where {@code automatic} and that suits, feature-sign search. */
    record Fista(boolean automatic) implements Algorithm {

        @Override
        public InnerLoop.Result solve(LinearMap map, Matrix signals, Penalty penalty, Stopping stopping) {
            return automatic ? map.exactCodes(signals, penalty, stopping) : map.byDescent(signals, penalty, stopping);
        }

        @Override
        public LinearMap prepare(LinearMap map, Penalty penalty) {
            return automatic && map.suitsFeatureSign(penalty)
                    ? map
                    : map.with(map.hessian().sharpened());
        }
    }

    /** A method for one signal at a time. A greedy one has no penalty, and takes λ only as a point to stop at. */
    record ByGram(GramProblem.Method method, boolean greedy) implements Algorithm {

        @Override
        public InnerLoop.Result solve(LinearMap map, Matrix signals, Penalty penalty, Stopping stopping) {
            return map.byGram(method, signals, penalty, stopping);
        }

        @Override
        public LinearMap prepare(LinearMap map, Penalty penalty) {
            if (greedy && !penalty.isPlain()) {
                throw new IllegalArgumentException(
                        "Matching pursuit has no penalty, so atom weights, a ridge and groups cannot apply.");
            }
            if (penalty.norm().unitWeights().isEmpty()) {
                throw new IllegalArgumentException("Only SparseSolver.fista() and automatic() can solve for groups.");
            }
            return map;
        }
    }
}
