package org.psd4j.zoo.data;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ContrastNormalizationLayer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.spi.Draws;
import org.psd4j.spi.Reservoir;

/**
 * Turns image files into arrays of [1, channels, height, width]. Pixels start as grey or RGB from 0 to 255, upright,
 * with anything transparent laid on white; they are resized first, and then pass the other steps in the order given.
 * Pipelines are immutable and thread-safe.
 *
 * <pre>{@code
 * model.predict(ImagePipeline.of(model).read(bytes));
 * }</pre>
 */
public final class ImagePipeline {
    static final long MAX_PIXELS = 100_000_000;

    private final int channels;
    private final UnaryOperator<ImageSize> size;
    private final Function<INDArray, INDArray> steps;

    private ImagePipeline(int channels, UnaryOperator<ImageSize> size, Function<INDArray, INDArray> steps) {
        this.channels = channels;
        this.size = size;
        this.steps = steps;
    }

    public static ImagePipeline grey() {
        return new ImagePipeline(1, UnaryOperator.identity(), Function.identity());
    }

    public static ImagePipeline colour() {
        return new ImagePipeline(3, UnaryOperator.identity(), Function.identity());
    }

    /** Gives what this model takes as raw input. */
    public static ImagePipeline of(PsdModel model) {
        return giving(model.preprocessing().shape());
    }

    static ImagePipeline giving(int[] shape) {
        if (shape.length != 3 || (shape[0] != 1 && shape[0] != 3)) {
            throw new IllegalArgumentException("The model takes samples of %s, which are not grey or RGB images."
                    .formatted(Arrays.toString(shape)));
        }
        return (shape[0] == 1 ? grey() : colour()).resize(shape[1], shape[2]);
    }

    /** The preprocessing of the paper's section 3.2, which ends at 143×143. */
    public static ImagePipeline paper() {
        return grey().longestSide(151).standardize().normalizeLocally(9).padTo(143, 143);
    }

    /** Stretches every image to this size. */
    public ImagePipeline resize(int height, int width) {
        ImageSize target = checked(height, width);
        return new ImagePipeline(channels, any -> target, steps);
    }

    /** Scales every image, keeping its proportions, so that its longer side has this length. */
    public ImagePipeline longestSide(int length) {
        checked(length, length);
        UnaryOperator<ImageSize> scaled = from -> {
            double factor = (double) length / Math.max(from.height(), from.width());
            return new ImageSize(Math.max(1, (int) Math.round(factor * from.height())), Math.max(1, (int)
                    Math.round(factor * from.width())));
        };
        return new ImagePipeline(channels, scaled, steps);
    }

    /** Like {@link #longestSide}, but leaves smaller images alone. */
    ImagePipeline atMost(int length) {
        UnaryOperator<ImageSize> shrink = longestSide(length).size;
        return new ImagePipeline(
                channels, from -> Math.max(from.height(), from.width()) > length ? shrink.apply(from) : from, steps);
    }

    /** Gives each image zero mean and unit deviation. */
    public ImagePipeline standardize() {
        return then(image -> Preprocessing.perSample(channels, (int) image.size(2), (int) image.size(3))
                .apply(image));
    }

    /** Normalises contrast as a {@code ContrastNormalizationLayer} does, then crops the border that the window left. */
    public ImagePipeline normalizeLocally(int window) {
        ContrastNormalizationLayer contrast = new ContrastNormalizationLayer(window);
        NeuralNetConfiguration conf = new NeuralNetConfiguration();
        conf.setLayer(contrast);
        return then(image -> {
            // A DL4J layer holds its input, so each call gets its own.
            INDArray result = contrast.instantiate(conf, List.of(), 0, Nd4j.empty(), false, DataType.FLOAT)
                    .activate(image, false, LayerWorkspaceMgr.noWorkspaces());
            return centredIn(result, Math.max(1, image.size(2) - window + 1), Math.max(1, image.size(3) - window + 1));
        });
    }

    /** Centres each image on zeros of this size, cropping one that is larger. */
    public ImagePipeline padTo(int height, int width) {
        checked(height, width);
        return then(image -> centredIn(image, height, width));
    }

    /**
     * Reads an image file.
     *
     * @return floats of [1, channels, height, width]
     * @throws IOException if the file is no image, is damaged, or is over 100 megapixels or 1 GiB
     * @throws IllegalStateException if OpenCV was left out of the class path
     */
    public INDArray read(Path file) throws IOException {
        if (Files.size(file) > Integer.MAX_VALUE / 2) {
            throw new IOException("Cannot read the image " + file + ": it is over the limit of 1 GiB.");
        }
        return read(Files.readAllBytes(file), " " + file);
    }

    /**
     * Decodes the bytes of an image file.
     *
     * @return floats of [1, channels, height, width]
     * @throws IOException if they are no image, are damaged, or hold over 100 megapixels
     * @throws IllegalStateException if OpenCV was left out of the class path
     */
    public INDArray read(byte[] bytes) throws IOException {
        return read(bytes, "");
    }

    /**
     * Returns {@code count} square patches as rows, or all if there are fewer, drawn evenly from the images in turn.
     */
    public INDArray samplePatches(List<Path> images, int side, int count, long seed) throws IOException {
        checked(side, side);
        Reservoir<float[]> sample = new Reservoir<>(count, Draws.at(seed));
        for (Path file : images) {
            INDArray image = read(file);
            ImageSize size = new ImageSize((int) image.size(2), (int) image.size(3));
            if (size.height() < side || size.width() < side) {
                throw new IOException("The image %s is %dx%d, too small for patches of %d."
                        .formatted(file, size.height(), size.width(), side));
            }
            float[] pixels = image.dup('c').data().asFloat();
            sample.offer(
                    (size.height() - side + 1) * (size.width() - side + 1),
                    positions -> Arrays.stream(positions)
                            .mapToObj(at -> patch(pixels, size, side, at))
                            .toList());
        }
        return Nd4j.createFromArray(
                Arrays.stream(Draws.permutation(sample.items().size(), Draws.at(seed, 1)))
                        .mapToObj(sample.items()::get)
                        .toArray(float[][]::new));
    }

    /** Copies the patch at a position, counted row by row, and lists it by channel, row and column. */
    private float[] patch(float[] pixels, ImageSize size, int side, int position) {
        int across = size.width() - side + 1;
        float[] patch = new float[channels * side * side];
        for (int line = 0; line < channels * side; line++) {
            int row = line / side * size.height() + position / across + line % side;
            System.arraycopy(pixels, row * size.width() + position % across, patch, line * side, side);
        }
        return patch;
    }

    private INDArray read(byte[] bytes, String name) throws IOException {
        // ND4J starts first, so that a missing backend is not blamed on OpenCV.
        Nd4j.getBackend();
        INDArray image;
        try {
            image = Pixels.read(bytes, channels, size);
        } catch (IOException e) {
            throw new IOException("Cannot read the image" + name + ": " + e.getMessage() + ".", e);
        } catch (NoClassDefFoundError | UnsatisfiedLinkError e) {
            throw new IllegalStateException(
                    "Reading images needs OpenCV, which did not load. Depend on org.bytedeco:opencv:4.5.5-1.5.7, both"
                            + " without a classifier and with your platform's, such as linux-x86_64. Cause: " + e,
                    e);
        }
        return steps.apply(image);
    }

    private ImagePipeline then(UnaryOperator<INDArray> step) {
        return new ImagePipeline(channels, size, steps.andThen(step));
    }

    private static INDArray centredIn(INDArray image, long height, long width) {
        INDArray result = Nd4j.zeros(DataType.FLOAT, 1, image.size(1), height, width);
        long rows = Math.min(height, image.size(2));
        long columns = Math.min(width, image.size(3));
        centre(result, rows, columns).assign(centre(image, rows, columns));
        return result;
    }

    private static INDArray centre(INDArray image, long rows, long columns) {
        long top = (image.size(2) - rows) / 2;
        long left = (image.size(3) - columns) / 2;
        return image.get(all(), all(), interval(top, top + rows), interval(left, left + columns));
    }

    private static ImageSize checked(int height, int width) {
        if (height < 1 || width < 1 || (long) height * width > MAX_PIXELS) {
            throw new IllegalArgumentException(
                    "A size must be positive and at most 100 megapixels, but got %dx%d.".formatted(height, width));
        }
        return new ImageSize(height, width);
    }
}
