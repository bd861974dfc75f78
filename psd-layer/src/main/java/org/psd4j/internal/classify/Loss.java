package org.psd4j.internal.classify;

import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.spi.Workers;

/** A classifier's loss on scores of samples × classes, in row order. All are convex, with continuous slopes. */
public enum Loss {
    LOGISTIC(LossFunction.MCXENT, 0.03),
    SQUARED_HINGE(LossFunction.SQUARED_HINGE, 0.3),
    SQUARED(LossFunction.L2, 2);

    private static final int SCORES_PER_CHUNK = 1 << 13;

    private final LossFunction dl4j;
    private final double typicalCurvature;

    Loss(LossFunction dl4j, double typicalCurvature) {
        this.dl4j = dl4j;
        this.typicalCurvature = typicalCurvature;
    }

    /** Returns the same loss as an output layer names it. */
    public LossFunction dl4j() {
        return dl4j;
    }

    /** Returns roughly the mean second derivative near a good fit, which sets the scale of a regularisation. */
    double typicalCurvature() {
        return typicalCurvature;
    }

    /**
     * The same for the preconditioner. A softmax shares its curvature among the classes, so with many each has less.
     */
    double curvatureWith(int classes) {
        return this == LOGISTIC ? Math.min(typicalCurvature, 0.7 / classes) : typicalCurvature;
    }

    /** Returns the mean loss, and fills {@code gradient} with its derivatives. */
    double evaluate(double[] scores, ClassLabels labels, double[] gradient) {
        int classes = labels.classes();
        double[] losses = new double[labels.samples()];
        Workers.forEachChunk(losses.length, Math.max(1, SCORES_PER_CHUNK / classes), (from, to) -> {
            for (int sample = from, start = from * classes; sample < to; sample++, start += classes) {
                int right = start + labels.indices()[sample];
                double share = labels.shares()[sample];
                losses[sample] = this == LOGISTIC
                        ? softmax(scores, start, start + classes, right, share, gradient)
                        : margins(scores, start, start + classes, right, share, gradient);
            }
        });
        return Vectors.dot(losses, labels.shares());
    }

    private static double softmax(double[] scores, int from, int to, int right, double weight, double[] gradient) {
        double top = scores[from];
        for (int at = from; at < to; at++) {
            top = scores[at] > top ? scores[at] : top;
        }
        double sum = 0;
        for (int at = from; at < to; at++) {
            gradient[at] = Math.exp(scores[at] - top);
            sum += gradient[at];
        }
        for (int at = from; at < to; at++) {
            gradient[at] *= weight / sum;
        }
        gradient[right] -= weight;
        return Math.log(sum) + top - scores[right];
    }

    private double margins(double[] scores, int from, int to, int right, double weight, double[] gradient) {
        double sum = 0;
        for (int at = from; at < to; at++) {
            double sign = at == right ? 1 : -1;
            double shortfall = 1 - sign * scores[at];
            if (this == SQUARED_HINGE) {
                shortfall = (shortfall + Math.abs(shortfall)) / 2;
            }
            sum += shortfall * shortfall;
            gradient[at] = -2 * weight * sign * shortfall;
        }
        return sum;
    }
}
