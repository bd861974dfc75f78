package org.psd4j.examples;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.psd4j.zoo.data.Idx;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.data.Samples;

/** The data inside this jar: part of Fashion-MNIST, and a few photographs. Their terms are beside them. */
public final class BundledData {
    private static final List<String> CLASSES = List.of(
            "T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot");
    private static final List<String> PHOTOGRAPHS = List.of("astronaut", "camera", "chelsea", "coffee", "gravel");

    private BundledData() {}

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
            try (InputStream in = resource("photographs/" + name + ".png").openStream()) {
                images.add(pipeline.read(in.readAllBytes()));
            }
        }
        return images;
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
