package org.psd4j.internal.training;

import java.util.Locale;
import java.util.Optional;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.LinearMap;

/** Decides λ for each step: it is either fixed, or steered towards a target density. */
public interface LambdaControl {
    /** The λ in force, given the one that the layer has stored. */
    double inForce(double stored);

    /** The λ to start from, given the first batch. */
    double initial(LinearMap map, Matrix targets);

    /**
     * Returns the factor by which λ changes after a batch. Its arguments are for inputs of unit scale.
     *
     * @param weight the batch's size as a share of a full batch's
     */
    default double adapt(double lambda, BatchFit fit, double weight) {
        return 1;
    }

    /** Says so if the user asked for a density, and these batches are far from it. */
    default Optional<String> diagnose(Statistics statistics) {
        return Optional.empty();
    }

    /** A λ that the user gave. */
    record Fixed(double lambda) implements LambdaControl {
        @Override
        public double inForce(double stored) {
            return lambda;
        }

        @Override
        public double initial(LinearMap map, Matrix targets) {
            return lambda;
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "lambda %.4g", lambda);
        }
    }
}
