package org.psd4j;

import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.memory.LayerMemoryReport;
import org.deeplearning4j.nn.params.DefaultParamInitializer;
import org.deeplearning4j.nn.weights.WeightInitConstant;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.layer.MahalanobisRuntime;

/**
 * Measures how unusual each cell of a feature map is for its position, after Defard et al. (2020). Cell p has its own
 * whitening, and its squared Mahalanobis distance is ‖Wₚᵀx + bₚ‖². The distances are copied onto a map of a chosen
 * size, so that those of several grids can be added.
 *
 * <p>The layer takes [batch, nIn, height, width], and gives [batch, 1, rows, columns]. {@code W} is [nIn, cells · nIn]
 * and {@code b} has cells · nIn values, cell after cell in row order. Both start at zero. They are statistics of
 * healthy images, which gradients do not train.
 */
public final class MahalanobisLayer extends FeedForwardLayer {
    private static final long serialVersionUID = 1;

    private final int[] rows;
    private final int[] columns;

    /**
     * Makes a layer whose input has as many rows and columns as the map draws on.
     *
     * @param rows for each row of the map, the row of cells that it shows
     * @param columns for each column of the map, the column of cells that it shows
     * @throws IllegalArgumentException if either is empty or holds a negative number
     */
    @JsonCreator
    public MahalanobisLayer(@JsonProperty("rows") int[] rows, @JsonProperty("columns") int[] columns) {
        for (int[] axis : new int[][] {rows, columns}) {
            if (Arrays.stream(axis).min().orElse(-1) < 0) {
                throw new IllegalArgumentException(
                        "A map needs cells numbered from 0, but got " + Arrays.toString(axis) + ".");
            }
        }
        this.rows = rows.clone();
        this.columns = columns.clone();
        activationFn = new ActivationIdentity();
        weightInitFn = new WeightInitConstant(0);
        biasInit = 0;
        iUpdater = new NoOp();
    }

    /** {@return for each row of the map, the row of cells that it shows} */
    public int[] getRows() {
        return rows.clone();
    }

    /** {@return for each column of the map, the column of cells that it shows} */
    public int[] getColumns() {
        return columns.clone();
    }

    @Override
    public void setNIn(InputType inputType, boolean override) {
        nIn = Configurations.images(this, inputType).getChannels();
        nOut = nIn * MahalanobisRuntime.cells(rows) * MahalanobisRuntime.cells(columns);
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        return InputType.convolutional(rows.length, columns.length, 1);
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return null;
    }

    @Override
    public ParamInitializer initializer() {
        return DefaultParamInitializer.getInstance();
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            Collection<TrainingListener> listeners,
            int index,
            INDArray paramsView,
            boolean initializeParams,
            DataType dataType) {
        MahalanobisRuntime runtime = new MahalanobisRuntime(conf, dataType, rows, columns);
        runtime.setListeners(listeners);
        runtime.setIndex(index);
        runtime.setParamsViewArray(paramsView);
        runtime.setParamTable(initializer().init(conf, paramsView, initializeParams));
        return runtime;
    }

    @Override
    public LayerMemoryReport getMemoryReport(InputType inputType) {
        return Configurations.memoryReport(this, inputType, 0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MahalanobisLayer layer
                && super.equals(other)
                && Arrays.equals(rows, layer.rows)
                && Arrays.equals(columns, layer.columns);
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), Arrays.hashCode(rows), Arrays.hashCode(columns));
    }
}
