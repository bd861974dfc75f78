package org.psd4j;

import java.util.Arrays;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.layer.TransformRuntime;
import org.psd4j.internal.stage.Pyramid;
import org.psd4j.internal.stage.Transform;
import org.psd4j.options.Pooling;

/**
 * Spatial pyramid pooling: maps of any size become a vector of fixed length. Level n pools over a grid of n × n cells.
 * The output lists level after level, cell after cell, and within a cell every channel.
 */
public final class PyramidPoolingLayer extends MapsLayer {
    private static final long serialVersionUID = 1;

    private final Pooling.Kind kind;
    private final int[] levels;
    private final boolean unitLevels;

    @JsonCreator
    private PyramidPoolingLayer(
            @JsonProperty("kind") Pooling.Kind kind,
            @JsonProperty("levels") int[] levels,
            @JsonProperty("unitLevels") boolean unitLevels) {
        if (levels.length == 0 || Arrays.stream(levels).anyMatch(level -> level < 1)) {
            throw new IllegalArgumentException(
                    "A pyramid needs levels of at least 1, but got " + Arrays.toString(levels) + ".");
        }
        this.kind = kind;
        this.levels = levels.clone();
        this.unitLevels = unitLevels;
    }

    /**
     * Takes each cell's maximum, as in {@code max(1, 2, 4)}.
     *
     * @return a layer from [batch, channels, height, width] to [batch, channels · Σ level²]
     * @throws IllegalArgumentException if there is no level, or one is below 1
     */
    public static PyramidPoolingLayer max(int... levels) {
        return new PyramidPoolingLayer(Pooling.Kind.MAX, levels, false);
    }

    /**
     * Takes each cell's mean.
     *
     * @return a layer from [batch, channels, height, width] to [batch, channels · Σ level²]
     * @throws IllegalArgumentException if there is no level, or one is below 1
     */
    public static PyramidPoolingLayer average(int... levels) {
        return new PyramidPoolingLayer(Pooling.Kind.AVERAGE, levels, false);
    }

    /**
     * Scales each level to unit length, so that fine levels do not outweigh coarse ones.
     *
     * @return a new layer
     */
    public PyramidPoolingLayer withUnitLevels() {
        return new PyramidPoolingLayer(kind, levels, true);
    }

    /** {@return whether a cell gives its maximum or its mean} */
    public Pooling.Kind getKind() {
        return kind;
    }

    /** {@return the number of cells along one side of each level's grid} */
    public int[] getLevels() {
        return levels.clone();
    }

    /** {@return whether each level is scaled to unit length} */
    public boolean isUnitLevels() {
        return unitLevels;
    }

    @Override
    Transform transform() {
        return new Pyramid(kind, Arrays.stream(levels).boxed().toList(), unitLevels);
    }

    @Override
    TransformRuntime.Shapes shapes(long[] input) {
        Layout maps = layoutOf(input);
        int width = width(maps.channels());
        return new TransformRuntime.Shapes(maps, Layout.flat(width), new long[] {input[0], width});
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        return InputType.feedForward(
                width((int) Configurations.images(this, inputType).getChannels()));
    }

    private int width(int channels) {
        return channels * Arrays.stream(levels).map(level -> level * level).sum();
    }
}
