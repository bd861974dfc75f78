package org.psd4j.internal.stage;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Matrix;

/** A layer's way from a batch of inputs to its outputs, and back. All arrays are contiguous. */
public interface Pass {
    /** Fills {@code result} from {@code input}. */
    void forward(INDArray input, INDArray result);

    /** Fills {@code inputGradient}, and returns the gradient for the predictor's parameters, summed over the batch. */
    List<Matrix> backward(INDArray input, INDArray outputGradient, INDArray inputGradient);

    /** Fills {@code result} from codes that came from somewhere other than the predictor. */
    void finish(INDArray codes, INDArray result);
}
