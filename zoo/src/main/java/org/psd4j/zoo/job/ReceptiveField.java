package org.psd4j.zoo.job;

import java.awt.Rectangle;
import java.util.List;
import java.util.Optional;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.psd4j.ChannelMeanLayer;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.ConvPsdLayer;
import org.psd4j.LengthNormalizationLayer;
import org.psd4j.PowerNormalizationLayer;
import org.psd4j.model.Input;
import org.psd4j.options.Pooling;

/**
 * The pixels behind each position of a convolutional layer's code maps. The surround by which a patch's contrast is
 * normalised does not count.
 */
record ReceptiveField(Axis down, Axis across) {

    /** Along one axis, position i of {@code count} sees {@code extent} pixels from {@code start + i·step}. */
    record Axis(int count, int start, int step, int extent) {
        Axis through(int kernel, int stride, int padding, boolean same) {
            int after = same ? (count + stride - 1) / stride : (count + 2 * padding - kernel) / stride + 1;
            int before = same ? Math.max(0, (after - 1) * stride + kernel - count) / 2 : padding;
            return new Axis(after, start - before * step, step * stride, extent + (kernel - 1) * step);
        }
    }

    /**
     * Follows images of [channels, height, width] along a path of layers, to the codes of the last.
     *
     * @return nothing if a layer on the way is not one of psd4j's own for such maps
     */
    static Optional<ReceptiveField> of(int[] shape, List<Layer> path) {
        if (!(Input.of(shape) instanceof Input.Image) || !(path.get(path.size() - 1) instanceof ConvPsdLayer)) {
            return Optional.empty();
        }
        Axis down = new Axis(shape[1], 0, 1, 1);
        Axis across = new Axis(shape[2], 0, 1, 1);
        for (int index = 0; index < path.size(); index++) {
            Layer layer = path.get(index);
            if (layer instanceof ConvPsdLayer stage && stage.getDataFormat() == CNN2DFormat.NCHW) {
                boolean same = stage.getConvolutionMode() == ConvolutionMode.Same;
                down = down.through(stage.getKernelSize()[0], stage.getStride()[0], stage.getPadding()[0], same);
                across = across.through(stage.getKernelSize()[1], stage.getStride()[1], stage.getPadding()[1], same);
                Pooling pooling = stage.getPooling();
                if (pooling != null && index < path.size() - 1) {
                    down = down.through(pooling.height(), pooling.verticalStride(), 0, false);
                    across = across.through(pooling.width(), pooling.horizontalStride(), 0, false);
                }
            } else if (!(layer instanceof ContrastNormalizationLayer
                    || layer instanceof ChannelMeanLayer
                    || layer instanceof PowerNormalizationLayer
                    || layer instanceof LengthNormalizationLayer)) {
                return Optional.empty();
            }
        }
        return Optional.of(new ReceptiveField(down, across));
    }

    /** Returns the patch at a position, counted row by row. With padding it may reach beyond the image. */
    Rectangle at(int position) {
        return new Rectangle(
                across.start() + position % across.count() * across.step(),
                down.start() + position / across.count() * down.step(),
                across.extent(),
                down.extent());
    }
}
