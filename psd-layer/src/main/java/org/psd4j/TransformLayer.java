package org.psd4j;

import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.NoParamLayer;
import org.deeplearning4j.nn.conf.memory.LayerMemoryReport;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.layer.TransformRuntime;
import org.psd4j.internal.stage.Transform;

/** What the layers without parameters share. Dropout, the one setting that they inherit, has no effect on them. */
public abstract class TransformLayer extends NoParamLayer {
    private static final long serialVersionUID = 1;

    TransformLayer() {}

    abstract Transform transform();

    /** By default each sample is one vector, and keeps its shape. */
    TransformRuntime.Shapes shapes(long[] input) {
        Layout flat = Layout.flat(Math.toIntExact(Arrays.stream(input).skip(1).reduce(1, Math::multiplyExact)));
        return new TransformRuntime.Shapes(flat, flat, input);
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            Collection<TrainingListener> listeners,
            int index,
            INDArray paramsView,
            boolean initializeParams,
            DataType dataType) {
        TransformRuntime runtime = new TransformRuntime(conf, dataType, transform(), this::shapes);
        runtime.setListeners(listeners);
        runtime.setIndex(index);
        return runtime;
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        return inputType;
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return null;
    }

    @Override
    public boolean isPretrainParam(String key) {
        return false;
    }

    @Override
    public LayerMemoryReport getMemoryReport(InputType inputType) {
        return Configurations.memoryReport(this, inputType, 0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TransformLayer layer
                && super.equals(other)
                && transform().equals(layer.transform());
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), transform());
    }
}
