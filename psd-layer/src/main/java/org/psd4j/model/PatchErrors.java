package org.psd4j.model;

import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.ConvPsdLayer;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.layer.CodeMaps;
import org.psd4j.internal.layer.PsdRuntime;
import org.psd4j.model.ImageScorer.Axis;
import org.psd4j.model.ImageScorer.Result;

/**
 * Scores images with a model that was not trained to find defects. Each patch that the first convolutional PSD layer
 * would see is rebuilt from a few of its atoms, and its error is what they leave.
 */
final class PatchErrors {
    /** More atoms take out more of a healthy texture, but the time grows with the square of their number. */
    private static final int MOST_ACTIVE = 12;

    /** Patches start a third of their side apart. Nearer ones would say much the same. */
    private static final int STEPS_PER_PATCH = 3;

    private static final int PATCHES_PER_CHUNK = 256;

    private final PsdModel model;
    private final PsdRuntime layer;
    private final ConvPsdLayer settings;
    private final CodeMaps maps;
    private final int active;

    PatchErrors(PsdModel model, PsdRuntime layer) {
        this.model = model;
        this.layer = layer;
        settings = (ConvPsdLayer) layer.layerConf();
        maps = layer.kernels().memory().unscoped(() -> layer.parameters().codeMaps());
        // With too many atoms for a patch's size, any patch would be explained.
        int most = Math.min(maps.atoms().columns() / 4, maps.atoms().rows() / 2);
        active = Math.max(1, Math.min(MOST_ACTIVE, most));
    }

    List<Result> score(INDArray raw) {
        INDArray input = model.layers().inputOf(layer, model.input(raw));
        INDArray images = layer.kernels()
                .arrays()
                .contiguous(settings.getDataFormat() == CNN2DFormat.NHWC ? input.permute(0, 3, 1, 2) : input);
        int[] kernel = settings.getKernelSize();
        if (images.size(2) < kernel[0] || images.size(3) < kernel[1]) {
            throw new IllegalArgumentException("Images of %dx%d hold no whole patch of %dx%d to score."
                    .formatted(images.size(2), images.size(3), kernel[0], kernel[1]));
        }
        Axis down = axis((int) images.size(2), kernel[0]);
        Axis across = axis((int) images.size(3), kernel[1]);
        Kernels kernels = layer.kernels();
        return IntStream.range(0, (int) images.size(0))
                .mapToObj(image -> kernels.memory()
                        .scoped(() -> kernels.arrays()
                                .samples(images, image, image + 1)
                                .toDoubles()))
                .map(pixels -> new Result(down, across, errors(pixels, down, across)))
                .toList();
    }

    /** Patches spread evenly from edge to edge. None reaches into padding, whose own edge would look like a defect. */
    private static Axis axis(int length, int side) {
        int step = Math.max(1, side / STEPS_PER_PATCH);
        return new Axis(length, side, (length - side + step - 1) / step + 1);
    }

    private double[] errors(double[] pixels, Axis down, Axis across) {
        int length = maps.atoms().columns();
        Kernels kernels = layer.kernels();
        double[] errors = new double[down.count() * across.count()];
        kernels.chunks().forEach(errors.length, PATCHES_PER_CHUNK, (from, to) -> {
            double[] patches = new double[(to - from) * length];
            int filled = 0;
            for (int patch = from; patch < to; patch++) {
                int corner =
                        down.start(patch / across.count()) * across.length() + across.start(patch % across.count());
                for (int channel = 0; channel < pixels.length; channel += down.length() * across.length()) {
                    for (int row = 0; row < down.side(); row++, filled += across.side()) {
                        System.arraycopy(
                                pixels, channel + corner + row * across.length(), patches, filled, across.side());
                    }
                }
            }
            double[] found = maps.unexplained(kernels.matrix(patches, to - from, length), active);
            System.arraycopy(found, 0, errors, from, found.length);
        });
        return errors;
    }
}
