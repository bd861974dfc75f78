package org.psd4j.internal.training;

import org.psd4j.internal.kernel.Codes;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.solver.internal.InnerLoop;
import org.psd4j.solver.internal.LinearMap;

/** Finds a batch's codes and says how they pull on the predictor: one class for each of equation 4's cases of α. */
public interface CodeStep {
    static CodeStep of(double alpha, Sparsity sparsity) {
        return alpha == 0
                ? new SparseCoding(sparsity)
                : Double.isInfinite(alpha) ? new Autoencoding(sparsity) : new Joint(sparsity, alpha);
    }

    Sparsity sparsity();

    double alpha();

    /** Whether it always runs an inner loop, which needs the dictionary's Hessian. */
    default boolean iterates() {
        return Double.isFinite(alpha()) && sparsity().fixedCount().isEmpty();
    }

    /** Minimises the loss over the codes. */
    default InnerLoop.Result optimalCodes(LinearMap map, Matrix targets, Codes prediction, double lambda) {
        return sparsity().minimize(map, targets, prediction, lambda, alpha());
    }

    /** The weight of ‖z − F(y)‖² in the loss that the predictor learns from. */
    default double predictionWeight() {
        return 1;
    }

    /** The loss's gradient for the predicted values, given F(y) − z and y − Bz. */
    default Matrix predictionGradient(
            LinearMap map, Codes codes, Matrix predictionError, Matrix residual, double lambda) {
        return predictionError.scaled(2 * predictionWeight());
    }

    /** The paper's case: the codes and the predictor pull on each other. */
    record Joint(Sparsity sparsity, double alpha) implements CodeStep {
        @Override
        public double predictionWeight() {
            return alpha;
        }
    }

    /** α = 0: the predictor does not pull on the codes, but is still regressed on them. */
    record SparseCoding(Sparsity sparsity) implements CodeStep {
        @Override
        public double alpha() {
            return 0;
        }
    }

    /** α = 0 for a dictionary that moves too fast for the predictor to give its codes a useful start. */
    record Unguided(Sparsity sparsity) implements CodeStep {
        @Override
        public double alpha() {
            return 0;
        }

        @Override
        public boolean iterates() {
            return false;
        }

        @Override
        public InnerLoop.Result optimalCodes(LinearMap map, Matrix targets, Codes prediction, double lambda) {
            return sparsity.minimizeAlone(map, targets, lambda);
        }
    }

    /** α = ∞: the codes are the prediction, and the other two terms are backpropagated. */
    record Autoencoding(Sparsity sparsity) implements CodeStep {
        @Override
        public double alpha() {
            return Double.POSITIVE_INFINITY;
        }

        @Override
        public InnerLoop.Result optimalCodes(LinearMap map, Matrix targets, Codes prediction, double lambda) {
            return new InnerLoop.Result(prediction, 0);
        }

        @Override
        public Matrix predictionGradient(
                LinearMap map, Codes codes, Matrix predictionError, Matrix residual, double lambda) {
            Matrix slope = codes.correlations(map.inputs(residual), map.atoms()).values();
            return slope.scaled(-2).plus(sparsity.penalty().at(lambda).slope(codes.values()));
        }
    }
}
