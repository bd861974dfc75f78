package org.psd4j;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.psd4j.cli.CommandFixtures;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Groups;
import org.psd4j.zoo.internal.Stacks;

/**
 * The saved files in {@code fixtures/v3-structure} and {@code v3-command}: layers with groups, weights and gaps, their
 * checkpoints, an online trainer, and the command's models of format 3. Running this class wrote them. Never rewrite
 * them.
 */
final class StructuredFixtures {

    static final List<String> NAMES = List.of("map", "parts");

    private StructuredFixtures() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0], "v3-structure"));
        for (String name : NAMES) {
            Model network = TrainedFixtures.writeRun(
                    name, folder, (checkpoint, listener) -> checkpointedRun(name, checkpoint, listener));
            PsdModel model =
                    PsdModel.builder(network, Preprocessing.none(shape(name))).build();
            model.save(folder.resolve(name + ".zip"));
            Fixture.write(TrainedFixtures.outputs(model), folder.resolve(name + ".txt"));
        }
        OnlinePretrainer online = OnlinePretrainer.of(Stacks.of(
                1,
                shape("parts"),
                new PsdLayer.Builder().nOut(6).lambda(0.5).whiten(true).build()));
        fed(online);
        online.save(folder.resolve("online.zip"));
        Fixture.write(fed(online), folder.resolve("online-run.txt"));

        CommandFixtures.writeModels(
                CommandFixtures.THIRD,
                CommandFixtures.writeData(Files.createTempDirectory("psd4j")),
                Files.createDirectory(Path.of(arguments[0], "v3-command")));
    }

    static Model checkpointedRun(String name, Path checkpoint, PretrainListener listener) {
        BasePsdLayer layer = name.equals("map")
                ? new ConvPsdLayer.Builder(3)
                        .nOut(4)
                        .groups(Groups.torus(4, 4, 2, 2))
                        .groupLengths(true)
                        .removePatchMean(true)
                        .gaps(true)
                        .lambda(40)
                        .build()
                : new PsdLayer.Builder()
                        .nOut(4)
                        .atomWeights(1, 2, 0.5, 1)
                        .ridge(0.1)
                        .nonNegativeAtoms(true)
                        .lambda(0.5)
                        .build();
        return TrainedFixtures.pretrained(Stacks.of(1, shape(name), layer), checkpoint, listener, shape(name));
    }

    /** Feeds a trainer some batches, and returns its snapshot's parameters. */
    static double[] fed(OnlinePretrainer online) {
        TrainedFixtures.batches(128, shape("parts")).forEachRemaining(online::learn);
        return online.snapshot().params().toDoubleVector();
    }

    private static int[] shape(String name) {
        return name.equals("map") ? new int[] {1, 8, 8} : new int[] {12};
    }
}
