package org.psd4j;

import org.deeplearning4j.nn.conf.inputs.InputType;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.layer.TransformRuntime;
import org.psd4j.internal.stage.ChannelMean;
import org.psd4j.internal.stage.Transform;

/** Averages an image's channels into one, so that a network of colour images can have paths that see them in grey. */
public final class ChannelMeanLayer extends MapsLayer {
    private static final long serialVersionUID = 1;

    @Override
    Transform transform() {
        return new ChannelMean();
    }

    @Override
    TransformRuntime.Shapes shapes(long[] input) {
        Layout maps = layoutOf(input);
        Layout mean = maps.resized(1, maps.grid());
        return new TransformRuntime.Shapes(maps, mean, mean.shape(input[0]));
    }

    @Override
    public InputType getOutputType(int index, InputType inputType) {
        InputType.InputTypeConvolutional images = Configurations.images(this, inputType);
        return InputType.convolutional(images.getHeight(), images.getWidth(), 1, images.getFormat());
    }
}
