package org.psd4j.internal.layer;

import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed;
import org.deeplearning4j.nn.layers.FrozenLayer;
import org.deeplearning4j.nn.layers.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Finds the layer inside DL4J's wrappers, such as the one that freezes a layer. */
public final class Wrappers {
    private Wrappers() {}

    /** Whether any wrapper around the layer freezes it. */
    public static boolean isFrozen(Layer layer) {
        return layer instanceof FrozenLayer
                || layer instanceof FrozenLayerWithBackprop
                || (layer instanceof BaseWrapperLayer wrapper && isFrozen(wrapper.getUnderlying()));
    }

    /** The layer inside any wrappers. */
    public static Layer innermost(Layer layer) {
        return layer instanceof BaseWrapperLayer wrapper ? innermost(wrapper.getUnderlying()) : layer;
    }

    /** Returns what the innermost layer receives when the outermost is given this input. */
    static INDArray innermostInput(org.deeplearning4j.nn.conf.layers.Layer outer, INDArray input) {
        if (outer instanceof TimeDistributed steps) {
            INDArray byStep = steps.getRnnDataFormat() == RNNFormat.NCW ? input.permute(0, 2, 1) : input;
            return innermostInput(steps.getUnderlying(), byStep.dup('c').reshape(-1, byStep.size(2)));
        }
        return outer instanceof org.deeplearning4j.nn.conf.layers.wrapper.BaseWrapperLayer wrapper
                ? innermostInput(wrapper.getUnderlying(), input)
                : input;
    }
}
