package org.psd4j;

import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.memory.LayerMemoryReport;

/** What every layer configuration here needs, whichever DL4J class it extends. */
final class Configurations {
    private Configurations() {}

    /** Working memory is left out: it is a few chunks on the heap, whatever the batch. */
    static LayerMemoryReport memoryReport(Layer layer, InputType input, long updaterState) {
        return new LayerMemoryReport.Builder(
                        layer.getLayerName(), layer.getClass(), input, layer.getOutputType(-1, input))
                .standardMemory(layer.initializer().numParams(layer), updaterState)
                .workingMemory(0, 0, 0, 0)
                .cacheMemory(0, 0)
                .build();
    }

    /** How messages name a layer. */
    static String label(Layer layer) {
        String type = layer.getClass().getSimpleName();
        return layer.getLayerName() == null ? type : type + " \"" + layer.getLayerName() + "\"";
    }

    /** The input type of a layer that takes only images. */
    static InputType.InputTypeConvolutional images(Layer layer, InputType inputType) {
        if (inputType instanceof InputType.InputTypeConvolutional images) {
            return images;
        }
        throw new IllegalArgumentException(
                "%s needs images but got %s. Use InputType.convolutional or convolutionalFlat."
                        .formatted(label(layer), inputType));
    }
}
