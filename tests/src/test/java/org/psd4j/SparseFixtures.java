package org.psd4j;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.zoo.internal.Stacks;

/**
 * The saved files in {@code fixtures/v2-sparse}: models with exact zeros, which need format 2, and checkpoints of
 * version 2 from the middle of their runs. Running this class wrote them. Never rewrite them.
 */
final class SparseFixtures {
    static final List<String> NAMES = List.of("top-k", "threshold", "convolutional", "whitened");

    private SparseFixtures() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        for (String name : NAMES) {
            Model network = TrainedFixtures.writeRun(
                    name, folder, (checkpoint, listener) -> checkpointedRun(name, checkpoint, listener));
            Preprocessing preprocessing = name.equals("threshold")
                    ? Preprocessing.none(shape(name))
                            .withFillValues(
                                    IntStream.range(0, 12).asDoubleStream().toArray())
                    : Preprocessing.none(shape(name));
            PsdModel model = PsdModel.builder(network, preprocessing).build();
            model.save(folder.resolve(name + ".zip"));
            Fixture.write(TrainedFixtures.outputs(model), folder.resolve(name + ".txt"));
        }
    }

    /** Runs or resumes the pretraining of one of the {@link #NAMES}. */
    static Model checkpointedRun(String name, Path checkpoint, PretrainListener listener) {
        BasePsdLayer layer =
                switch (name) {
                    case "top-k" ->
                        new PsdLayer.Builder()
                                .nOut(16)
                                .encoder(Encoder.TOP_K)
                                .active(4)
                                .rounds(2)
                                .alpha(Double.POSITIVE_INFINITY)
                                .build();
                    case "threshold" ->
                        new PsdLayer.Builder()
                                .nOut(16)
                                .encoder(Encoder.THRESHOLD)
                                .rounds(3)
                                .lambda(0.5)
                                .build();
                    case "whitened" ->
                        new ConvPsdLayer.Builder(3)
                                .nOut(6)
                                .normalizePatches(true)
                                .whiten(true)
                                .encoder(Encoder.THRESHOLD)
                                .rounds(2)
                                .lambda(0.5)
                                .build();
                    default ->
                        new ConvPsdLayer.Builder(3)
                                .nOut(6)
                                .removePatchMean(true)
                                .encoder(Encoder.THRESHOLD)
                                .nonNegative(true)
                                .lambda(40)
                                .build();
                };
        return TrainedFixtures.pretrained(Stacks.of(1, shape(name), layer), checkpoint, listener, shape(name));
    }

    private static int[] shape(String name) {
        return name.equals("top-k") || name.equals("threshold") ? new int[] {12} : new int[] {1, 8, 8};
    }
}
