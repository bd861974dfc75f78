package org.psd4j;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/**
 * The saved files in {@code fixtures/v2-architectures}: a classifier of signals, and the outputs of the zoo's graph of
 * whitened stages. Running this class wrote them. Never rewrite them.
 */
final class ArchitectureFixtures {
    private ArchitectureFixtures() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        Samples series = Samples.of(TrainedFixtures.input(12, 2, 40))
                .withLabels(IntStream.range(0, 12).mapToObj(i -> "c" + i % 2).toList());
        PsdModel signal = new Training()
                .architecture(Architecture.SIGNAL)
                .adjust(zoo -> zoo.units(32))
                .epochs(1)
                .run(series)
                .model();
        signal.save(folder.resolve("signal.zip"));
        Fixture.write(TrainedFixtures.outputs(signal), folder.resolve("signal.txt"));
        Fixture.write(
                TrainedFixtures.outputs(Pretrained.NATURAL_MULTI_PATH.load()),
                folder.resolve("natural-multi-path.txt"));
    }
}
