package org.psd4j.zoo.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.model.Input;

/** Opens a folder of images, or one image, and chooses their size and colour unless a model has fixed them. */
final class ImageReader {
    static final Format FORMAT = new Format(
            "image data",
            Set.of(Setting.LABELS, Setting.SIZE, Setting.GREY, Setting.SKIP_UNREADABLE),
            (path, options) -> Files.isDirectory(path) || ImageFolder.isImage(path.toString()),
            ImageReader::open);

    /** Small images keep their size; larger ones shrink to this on their longer side. */
    private static final int LONGEST_SIDE = 143;

    /** A defect may be a few pixels wide, so an anomaly model keeps more detail. */
    private static final int LONGEST_SIDE_FOR_DEFECTS = 256;

    private static final int IMAGES_TO_JUDGE_BY = 25;

    private ImageReader() {}

    private static Samples open(Path path, Options options) throws IOException {
        Input trained = options.trained();
        if (trained instanceof Input.Image image
                && ((options.grey() && image.channels() != 1)
                        || (options.size() != null
                                && !options.size().equals(new ImageSize(image.height(), image.width()))))) {
            throw new IOException("The training images were %s, so `size(...)` and `grey(true)` cannot change that."
                    .formatted(Arrays.toString(image.shape())));
        }
        ImageFolder listed = ImageFolder.list(path);
        ImageFolder folder = options.skipUnreadable()
                ? listed.readable(failure -> options.request().warnings().accept("Skipped. " + failure))
                : listed;
        return folder.samples(
                ImagePipeline.giving(trained != null ? trained.shape() : chooseShape(folder.files(), options)));
    }

    private static int[] chooseShape(List<Path> files, Options options) throws IOException {
        ImagePipeline pipeline =
                ImagePipeline.colour().atMost(options.anomalies() ? LONGEST_SIDE_FOR_DEFECTS : LONGEST_SIDE);
        int count = Math.min(IMAGES_TO_JUDGE_BY, files.size());
        int[] heights = new int[count];
        int[] widths = new int[count];
        boolean colour = false;
        for (int i = 0; i < count; i++) {
            INDArray image = pipeline.read(files.get((int) ((long) i * files.size() / count)));
            heights[i] = (int) image.size(2);
            widths[i] = (int) image.size(3);
            colour |= image.max(1).sub(image.min(1)).maxNumber().doubleValue() > 0.5;
        }
        Arrays.sort(heights);
        Arrays.sort(widths);
        ImageSize size =
                Objects.requireNonNullElse(options.size(), new ImageSize(heights[count / 2], widths[count / 2]));
        return new int[] {colour && !options.grey() ? 3 : 1, size.height(), size.width()};
    }
}
