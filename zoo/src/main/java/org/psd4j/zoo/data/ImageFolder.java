package org.psd4j.zoo.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Input;
import org.psd4j.spi.Workers;

/**
 * The image files under a folder, sorted by path. Its subfolders are the classes; images that lie directly in it have
 * no label. Hidden files, {@code __MACOSX} and whatever has no image's extension are passed over.
 */
public final class ImageFolder {
    private static final Set<String> EXTENSIONS = Set.of(
            "png", "jpg", "jpeg", "jpe", "jfif", "bmp", "gif", "tif", "tiff", "webp", "pgm", "ppm", "pbm", "pnm");
    /** Photographs that cannot be decoded. They are listed all the same, so that none is left out in silence. */
    private static final Set<String> UNSUPPORTED = Set.of("heic", "heif", "avif", "jxl", "jp2");

    private final Path root;
    private final List<Path> files;

    private ImageFolder(Path root, List<Path> files) {
        this.root = root;
        this.files = files;
    }

    /** Lists a folder, or takes one image. */
    public static ImageFolder list(Path path) throws IOException {
        ClassFolder folder = ClassFolder.list(path, ImageFolder::isImage);
        if (folder.files().isEmpty()) {
            throw new IOException(path + " holds no PNG, JPEG, BMP, GIF, TIFF, WebP or PGM images.");
        }
        return new ImageFolder(folder.root(), folder.files());
    }

    public List<Path> files() {
        return files;
    }

    /** Reads every image once, and returns the folder without those that fail, each of which is reported. */
    public ImageFolder readable(Consumer<String> unreadable) throws IOException {
        String[] failures = new String[files.size()];
        Workers.forEachChunk(files.size(), 1, (index, unused) -> {
            try {
                ImagePipeline.grey().resize(1, 1).read(files.get(index));
            } catch (IOException e) {
                failures[index] = e instanceof FileSystemException
                        ? "Cannot open the image " + files.get(index) + "."
                        : e.getMessage();
            }
        });
        Arrays.stream(failures).filter(Objects::nonNull).forEach(unreadable);
        List<Path> kept = IntStream.range(0, failures.length)
                .filter(index -> failures[index] == null)
                .mapToObj(files::get)
                .toList();
        if (kept.isEmpty()) {
            throw new IOException("None of the images in " + root + " can be read.");
        }
        return new ImageFolder(root, kept);
    }

    /** Returns the images as samples that are decoded when they are read. The pipeline must give them one size. */
    public Samples samples(ImagePipeline pipeline) throws IOException {
        long[] shape = pipeline.read(files.get(0)).shape();

        return new Samples(
                Input.of(Arrays.stream(shape).skip(1).mapToInt(Math::toIntExact).toArray()),
                Storage.withoutFiles(
                        (rows, as, gaps) -> read(rows, pipeline, shape).castTo(as), DataType.UINT8),
                new ClassFolder(root, files).annotations());
    }

    /** Returns whether a folder's listing includes the file at this relative path, written with slashes. */
    public static boolean includes(String relativePath) {
        return isImage(relativePath) && ClassFolder.isVisible(relativePath);
    }

    static boolean isImage(String fileName) {
        String extension = FilenameUtils.getExtension(fileName).toLowerCase(Locale.ROOT);
        return EXTENSIONS.contains(extension) || UNSUPPORTED.contains(extension);
    }

    private INDArray read(int[] rows, ImagePipeline pipeline, long[] shape) {
        INDArray[] images = new INDArray[rows.length];
        Workers.forEachChunk(rows.length, 1, (i, unused) -> {
            Path file = files.get(rows[i]);
            try {
                images[i] = pipeline.read(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e.getMessage(), e);
            }
            if (!Arrays.equals(shape, images[i].shape())) {
                throw new IllegalArgumentException(
                        "%s gives %s, but the first image gave %s. Resize or pad them to one size."
                                .formatted(file, Arrays.toString(images[i].shape()), Arrays.toString(shape)));
            }
        });
        return Nd4j.concat(0, images);
    }
}
