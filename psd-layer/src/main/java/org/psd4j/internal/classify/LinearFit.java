package org.psd4j.internal.classify;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The minimum of the mean loss plus (regularisation / 2)·‖W‖².
 *
 * @param weights W, [width, classes]
 * @param bias [1, classes]
 */
public record LinearFit(Loss loss, double regularization, INDArray weights, INDArray bias) {

    /**
     * Fits to features of [samples, width] and one-hot labels of [samples, classes]. Without a regularisation, one is
     * chosen by cross-validation on folds that keep each of the samples' groups together.
     */
    public static LinearFit of(
            Loss loss, @Nullable Double regularization, INDArray features, INDArray oneHot, Supplier<long[]> groups) {
        ClassLabels labels = ClassLabels.of(oneHot);
        CentredFeatures centred = new CentredFeatures(features);
        DesignMatrix design = centred.design();
        double strength =
                regularization != null ? regularization : CrossValidation.choose(design, loss, labels, groups.get());
        Iterate solution = new ConjugateGradient(design, loss, labels, strength).converge();
        INDArray weights = centred.weights(solution);
        return new LinearFit(loss, strength, weights, centred.bias(solution, weights));
    }
}
