package org.psd4j.internal.geometry;

import java.util.List;
import org.psd4j.internal.kernel.Grid;
import org.psd4j.internal.kernel.Layout;
import org.psd4j.internal.kernel.Matrix;
import org.psd4j.internal.kernel.Window;
import org.psd4j.solver.internal.LinearMap;

/** A convolutional dictionary: its atoms at all positions together rebuild a crop of an image. */
public record CropGeometry(Convolution convolution, Grid crop) implements ImageGeometry {
    /** There is a code vector for each pixel, not for each patch. */
    @Override
    public int valuesPerCode() {
        return convolution.channels();
    }

    @Override
    public int sampleLength() {
        return convolution.channels() * crop.cells();
    }

    @Override
    public int samplesPerStep() {
        return 4;
    }

    @Override
    public List<Window> trainingSamples(Layout image) {
        if (crop.height() > image.grid().height() || crop.width() > image.grid().width()) {
            throw new IllegalArgumentException("%s trains on crops of %s, which do not fit an input of %s."
                    .formatted(convolution.label(), crop, image.grid()));
        }
        return List.of(Window.truncated(image, crop, Grid.POINT, new Grid(0, 0)));
    }

    /** Places an atom wherever it touches the crop, so that the border is no special place. */
    @Override
    public LinearMap map(Matrix atoms) {
        Grid kernel = convolution.kernel();
        Grid overhang = new Grid(kernel.height() - 1, kernel.width() - 1);
        return new LinearMap(
                atoms, Window.truncated(new Layout(convolution.channels(), crop, true), kernel, Grid.POINT, overhang));
    }

    @Override
    public boolean isJoint() {
        return true;
    }
}
