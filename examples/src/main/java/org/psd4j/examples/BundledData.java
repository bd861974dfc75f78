package org.psd4j.examples;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.zoo.data.Idx;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/**
 * The data inside this jar: two sets of digits, part of Fashion-MNIST, and photographs. Their terms are beside them.
 */
public final class BundledData {
    private static final List<String> CLASSES = List.of(
            "T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot");
    private static final List<String> PHOTOGRAPHS = List.of("astronaut", "camera", "chelsea", "coffee", "gravel");

    private BundledData() {}

    /**
     * Opens OpenCV's 5,000 handwritten digits, which are 500 of each in order.
     *
     * @return samples of [1, 20, 20], from 0 to 255, labelled "0" to "9"
     * @throws IOException if the bundled file cannot be read
     */
    public static Samples digits() throws IOException {
        // The file is one sheet, of 50 rows of 100 digits.
        INDArray tiles = image("digits/digits.png", ImagePipeline.grey())
                .reshape(50, 20, 100, 20)
                .permute(0, 2, 1, 3)
                .dup('c');
        return Samples.of(tiles.reshape(5000, 1, 20, 20))
                .withLabels(IntStream.range(0, 5000)
                        .mapToObj(row -> Integer.toString(row / 500))
                        .toList());
    }

    /**
     * {@return UCI's 1,797 labelled digits of 8×8, as rows of 64 counts from 0 to 16}
     *
     * @throws IOException if the jar is damaged
     */
    public static Samples digitTable() throws IOException {
        try (InputStream in =
                new GZIPInputStream(resource("optdigits/optdigits.csv.gz").openStream())) {
            INDArray table = Nd4j.readNumpy(DataType.FLOAT, in, ",", StandardCharsets.UTF_8);
            return Samples.of(table.get(NDArrayIndex.all(), NDArrayIndex.interval(0, 64)))
                    .withLabels(Arrays.stream(table.getColumn(64).toIntVector())
                            .mapToObj(Integer::toString)
                            .toList());
        }
    }

    /**
     * Opens Fashion-MNIST's first 6,000 training images.
     *
     * @return samples of [1, 28, 28], from 0 to 255, labelled by name
     * @throws IOException if the bundled files cannot be read
     */
    public static Samples fashionTrain() throws IOException {
        return fashion("train");
    }

    /**
     * Opens Fashion-MNIST's first 2,000 test images.
     *
     * @return samples like those of {@link #fashionTrain}
     * @throws IOException if the bundled files cannot be read
     */
    public static Samples fashionTest() throws IOException {
        return fashion("t10k");
    }

    /**
     * Reads the five photographs, which are grey.
     *
     * @return each as the pipeline gives it, [1, channels, height, width]
     * @throws IOException if the bundled files cannot be read
     */
    public static List<INDArray> photographs(ImagePipeline pipeline) throws IOException {
        List<INDArray> images = new ArrayList<>();
        for (String name : PHOTOGRAPHS) {
            images.add(image("photographs/" + name + ".png", pipeline));
        }
        return images;
    }

    private static INDArray image(String name, ImagePipeline pipeline) throws IOException {
        try (InputStream in = resource(name).openStream()) {
            return pipeline.read(in.readAllBytes());
        }
    }

    private static Samples fashion(String part) throws IOException {
        Samples samples = Idx.open(
                resource("fashion-mnist/" + part + "-images-idx3-ubyte.gz"),
                resource("fashion-mnist/" + part + "-labels-idx1-ubyte.gz"));
        return samples.withLabels(IntStream.range(0, samples.size())
                .mapToObj(row -> CLASSES.get(Integer.parseInt(samples.label(row))))
                .toList());
    }

    private static URL resource(String name) {
        return Objects.requireNonNull(BundledData.class.getResource("data/" + name), name);
    }
}
