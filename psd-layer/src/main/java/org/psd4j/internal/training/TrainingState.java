package org.psd4j.internal.training;

import java.io.Serializable;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Variable;

/** All that pretraining carries from step to step, apart from the optimiser's own state. */
public final class TrainingState {
    private final List<Variable> weights;
    private double lambda;
    private double scale;
    private Counts counts;
    private double[] direction = {};

    /**
     * What a run has seen so far.
     *
     * @param fullBatch the most samples that any step has had
     * @param samplesSinceActive for each unit, how many code vectors have passed without it; changed in place
     */
    public record Counts(int steps, int fullBatch, long[] samplesSinceActive) implements Serializable {}

    public TrainingState(Parameters parameters) {
        weights = parameters.weights().parts().stream().map(Matrix::variable).toList();
        lambda = parameters.lambda();
        scale = parameters.scale();
        counts = new Counts(0, 0, new long[parameters.weights().atoms().rows()]);
    }

    /** Returns the parameters, which are valid until the next step. */
    public Parameters parameters() {
        return new Parameters(new Weights(weights.stream().map(Variable::value).toList()), lambda, scale);
    }

    public void set(Parameters parameters) {
        for (int part = 0; part < weights.size(); part++) {
            weights.get(part).set(parameters.weights().parts().get(part));
        }
        setLambda(parameters.lambda());
        scale = parameters.scale();
    }

    /** Where the next step's bound on the curvature starts its power iteration; empty for a cold start. */
    public double[] direction() {
        return direction;
    }

    public void setDirection(double[] direction) {
        this.direction = direction;
    }

    public Counts counts() {
        return counts;
    }

    public void setCounts(Counts counts) {
        this.counts = counts;
    }

    /** Counts steps, of which the largest had this many samples. */
    public void countSteps(int steps, int samples) {
        counts = new Counts(counts.steps + steps, Math.max(counts.fullBatch, samples), counts.samplesSinceActive);
    }

    List<Variable> weights() {
        return weights;
    }

    /** λ is rounded as the layer will store it, or a resumed run would differ from an unbroken one. */
    void setLambda(double value) {
        lambda = weights.get(0).value().kernels().dataType() == DataType.DOUBLE ? value : (float) value;
    }
}
