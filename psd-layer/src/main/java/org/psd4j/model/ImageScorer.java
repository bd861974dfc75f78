package org.psd4j.model;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.ConvPsdLayer;
import org.psd4j.MahalanobisLayer;
import org.psd4j.internal.kernel.Vectors;
import org.psd4j.internal.layer.Network;
import org.psd4j.internal.layer.PsdRuntime;

/**
 * Scores how unusual an image is, and says where. An anomaly model of images computes that map itself. For any other
 * model, the map is the error that the first convolutional dictionary leaves in each patch, which finds few real
 * defects. A scorer is immutable, and may be called from many threads at once.
 *
 * <pre>{@code
 * ImageScorer.Result result = ImageScorer.of(model).score(ImagePipeline.of(model).read(file)).get(0);
 * }</pre>
 */
public final class ImageScorer {
    private final PsdModel model;
    private final boolean findsDefects;
    private final Function<INDArray, List<Result>> scoring;

    /** One image's map of unusual places. Places are fractions of its width and height, from the top left. */
    public static final class Result {
        private final Axis down;
        private final Axis across;
        private final double[] errors;
        private final int worst;

        Result(Axis down, Axis across, double[] errors) {
            this.down = down;
            this.across = across;
            this.errors = errors;
            worst = IntStream.range(0, errors.length).reduce(0, (best, at) -> errors[at] > errors[best] ? at : best);
        }

        /** {@return the greatest value of the map} */
        public double score() {
            return errors[worst];
        }

        /** {@return the root mean square of the map} */
        public double error() {
            return Math.sqrt(Vectors.dot(errors, errors) / errors.length);
        }

        /** {@return how far across the greatest value lies} */
        public double x() {
            return across.centre(worst % across.count());
        }

        /** {@return how far down the greatest value lies} */
        public double y() {
            return down.centre(worst / across.count());
        }

        /** {@return the map's value at this place} */
        public double errorAt(double x, double y) {
            return errors[down.nearest(y) * across.count() + across.nearest(x)];
        }
    }

    /** So many windows of one side, spread evenly along a length from edge to edge. */
    record Axis(int length, int side, int count) {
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

    private ImageScorer(PsdModel model, PsdRuntime first) {
        this.model = model;
        Optional<MahalanobisLayer> distance = distanceOf(model.layers().master());
        findsDefects = distance.isPresent();
        scoring =
                findsDefects ? raw -> maps(model.features(raw), distance.get()) : new PatchErrors(model, first)::score;
    }

    static Optional<MahalanobisLayer> distanceOf(Network network) {
        return network.layers().stream()
                .map(layer -> layer.conf().getLayer())
                .filter(MahalanobisLayer.class::isInstance)
                .map(MahalanobisLayer.class::cast)
                .findFirst();
    }

    private static List<Result> maps(INDArray flat, MahalanobisLayer layer) {
        int height = layer.getRows().length;
        int width = layer.getColumns().length;
        return Arrays.stream(flat.toDoubleMatrix())
                .map(map -> new Result(new Axis(height, 1, height), new Axis(width, 1, width), map))
                .toList();
    }

    /**
     * Prepares to score.
     *
     * @return a scorer
     * @throws IllegalStateException unless the scorer {@link #suits} the model
     */
    public static ImageScorer of(PsdModel model) {
        PsdRuntime first = firstStage(model)
                .orElseThrow(() -> new IllegalStateException(
                        "Scoring images needs a model of images with a convolutional PSD layer."));
        return new ImageScorer(model, first);
    }

    /** {@return whether the model takes images, and has a convolutional PSD layer} */
    public static boolean suits(PsdModel model) {
        return firstStage(model).isPresent();
    }

    private static Optional<PsdRuntime> firstStage(PsdModel model) {
        return model.layers().psdLayers().stream()
                .filter(layer -> model.input() instanceof Input.Image)
                .filter(layer -> layer.layerConf() instanceof ConvPsdLayer)
                .findFirst();
    }

    /** {@return whether this is an anomaly model of images, and not one that was trained for another job} */
    public boolean findsDefects() {
        return findsDefects;
    }

    /** {@return the score above which an image raises an alarm, or infinity if the model has no threshold} */
    public double threshold() {
        return model.alarmRule().map(AlarmRule::threshold).orElse(Double.POSITIVE_INFINITY);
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
        return scoring.apply(raw);
    }
}
