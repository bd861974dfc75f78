package org.psd4j.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.ConvPsdLayer;
import org.psd4j.internal.kernel.Kernels;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.layer.CodeMaps;
import org.psd4j.internal.layer.PsdRuntime;

/**
 * Finds what a model's dictionary cannot explain in an image. Each patch that the first convolutional PSD layer would
 * see is rebuilt from a few of its atoms, and its error is what they leave. A scorer is immutable, and may be called
 * from many threads at once.
 *
 * <pre>{@code
 * ImageScorer.Result result = ImageScorer.of(model).score(ImagePipeline.of(model).read(file)).get(0);
 * }</pre>
 */
public final class ImageScorer {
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

    /** What the scorer makes of one image. Places are fractions of its width and height, from the top left. */
    public static final class Result {
        private final Axis down;
        private final Axis across;
        private final double[] errors;
        private final int worst;

        private Result(Axis down, Axis across, double[] errors) {
            this.down = down;
            this.across = across;
            this.errors = errors;
            worst = IntStream.range(0, errors.length).reduce(0, (best, at) -> errors[at] > errors[best] ? at : best);
        }

        /** {@return the error of the worst patch} */
        public double score() {
            return errors[worst];
        }

        /** {@return the root mean square of all patches' errors} */
        public double error() {
            return Math.sqrt(Vectors.dot(errors, errors) / errors.length);
        }

        /** {@return how far across the worst patch's centre is} */
        public double x() {
            return across.centre(worst % across.count());
        }

        /** {@return how far down the worst patch's centre is} */
        public double y() {
            return down.centre(worst / across.count());
        }

        /** {@return the error of the patch whose centre is nearest to this place} */
        public double errorAt(double x, double y) {
            return errors[down.nearest(y) * across.count() + across.nearest(x)];
        }
    }

    /** Patches spread evenly from edge to edge. None reaches into padding, whose own edge would look like a defect. */
    private record Axis(int length, int side, int count) {
        static Axis of(int length, int side) {
            int step = Math.max(1, side / STEPS_PER_PATCH);
            return new Axis(length, side, (length - side + step - 1) / step + 1);
        }

        int start(int patch) {
            return count == 1 ? 0 : patch * (length - side) / (count - 1);
        }

        double centre(int patch) {
            return (start(patch) + side / 2.0) / length;
        }

        int nearest(double place) {
            double share = (place * length - side / 2.0) / Math.max(1, length - side);
            return (int) Math.round(Math.max(0, Math.min(1, share)) * (count - 1));
        }
    }

    private ImageScorer(PsdModel model, PsdRuntime layer) {
        this.model = model;
        this.layer = layer;
        settings = (ConvPsdLayer) layer.layerConf();
        maps = layer.kernels().memory().unscoped(() -> layer.parameters().codeMaps());
        // With too many atoms for a patch's size, any patch would be explained.
        int most = Math.min(maps.atoms().columns() / 4, maps.atoms().rows() / 2);
        active = Math.max(1, Math.min(MOST_ACTIVE, most));
    }

    /**
     * Prepares to score.
     *
     * @return a scorer
     * @throws IllegalStateException unless the scorer {@link #suits} the model
     */
    public static ImageScorer of(PsdModel model) {
        return new ImageScorer(
                model,
                firstStage(model)
                        .orElseThrow(() -> new IllegalStateException(
                                "Scoring images needs a model of images with a convolutional PSD layer.")));
    }

    /** {@return whether the model takes images, and has a convolutional PSD layer} */
    public static boolean suits(PsdModel model) {
        return firstStage(model).isPresent();
    }

    private static Optional<PsdRuntime> firstStage(PsdModel model) {
        return model.psdLayers().stream()
                .filter(layer -> model.preprocessing().shape().length == 3)
                .filter(layer -> layer.layerConf() instanceof ConvPsdLayer)
                .findFirst();
    }

    /** {@return the model that scores} */
    public PsdModel model() {
        return model;
    }

    /**
     * Scores a batch.
     *
     * @param raw [samples, shape...] or [samples, width], in the units of the training data
     * @return each image's result
     * @throws IllegalArgumentException if the samples have another shape, or hold NaN or infinity
     */
    public List<Result> score(INDArray raw) {
        INDArray input = model.inputOf(layer, raw);
        INDArray images = layer.kernels()
                .arrays()
                .contiguous(settings.getDataFormat() == CNN2DFormat.NHWC ? input.permute(0, 3, 1, 2) : input);
        int[] kernel = settings.getKernelSize();
        if (images.size(2) < kernel[0] || images.size(3) < kernel[1]) {
            throw new IllegalArgumentException("Images of %dx%d hold no whole patch of %dx%d to score."
                    .formatted(images.size(2), images.size(3), kernel[0], kernel[1]));
        }
        Axis down = Axis.of((int) images.size(2), kernel[0]);
        Axis across = Axis.of((int) images.size(3), kernel[1]);
        Kernels kernels = layer.kernels();
        return IntStream.range(0, (int) images.size(0))
                .mapToObj(image -> kernels.memory()
                        .scoped(() -> kernels.arrays()
                                .samples(images, image, image + 1)
                                .toDoubles()))
                .map(pixels -> new Result(down, across, errors(pixels, down, across)))
                .toList();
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
