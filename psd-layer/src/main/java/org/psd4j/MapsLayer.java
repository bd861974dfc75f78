package org.psd4j;

import java.util.Arrays;
import java.util.Objects;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.InputTypeUtil;
import org.jspecify.annotations.Nullable;
import org.psd4j.internal.kernel.Layout;

/** A layer without parameters that works across the positions and channels of images of any size. */
public abstract class MapsLayer extends TransformLayer {
    private static final long serialVersionUID = 1;

    private CNN2DFormat dataFormat = CNN2DFormat.NCHW;

    MapsLayer() {}

    /** {@return NCHW, unless {@code setInputType} said otherwise} */
    public CNN2DFormat getDataFormat() {
        return dataFormat;
    }

    final Layout layoutOf(long[] input) {
        if (input.length != 4) {
            throw new IllegalArgumentException("%s expects images in %s order but got %s."
                    .formatted(Configurations.label(this), dataFormat, Arrays.toString(input)));
        }
        return Layout.of(input, dataFormat == CNN2DFormat.NCHW);
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return InputTypeUtil.getPreProcessorForInputTypeCnnLayers(inputType, layerName);
    }

    @Override
    public void setNIn(InputType inputType, boolean override) {
        dataFormat = Configurations.images(this, inputType).getFormat();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MapsLayer layer && super.equals(other) && dataFormat == layer.dataFormat;
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), dataFormat);
    }
}
