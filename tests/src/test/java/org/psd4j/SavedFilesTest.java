package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.psd4j.model.PsdModel;

/** What any release saved opens whole in this one. */
class SavedFilesTest {
    static Stream<Path> versions() {
        return Stream.of("v1").map(Path.of("src/test/resources/fixtures")::resolve);
    }

    @ParameterizedTest
    @MethodSource("versions")
    void modelsGiveTheOutputsThatTheyGaveWhenSaved(Path folder) throws IOException {
        for (String name : Fixture.MODELS) {
            assertThat(Fixture.outputs(PsdModel.load(folder.resolve(name + ".zip"))))
                    .as(name)
                    .containsExactly(expected(folder, name), within(1e-4));
        }
        PsdModel table = PsdModel.load(folder.resolve("table.zip"));
        assertThat(table.classNames()).containsExactly("even", "odd");
        assertThat(table.columns().orElseThrow().features()).containsExactly("a", "b", "c", "d", "e", "f");
        assertThat(table.usualRange().orElseThrow().greatestNorm()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aCheckpointResumesToTheParametersOfItsRun(Path folder, @TempDir Path scratch) throws IOException {
        List<String> epochs = new ArrayList<>();
        PretrainListener listener = new PretrainListener() {
            @Override
            public void onEpoch(PretrainReport report) {
                epochs.add(report.layer() + " " + report.epoch());
            }
        };
        double[] parameters =
                Fixture.checkpointedRun(Files.copy(folder.resolve("run.checkpoint"), scratch.resolve("run")), listener);
        assertThat(epochs).containsExactly("layer1 2", "layer1 3");
        assertThat(parameters).containsExactly(expected(folder, "run"), within(1e-3));
    }

    private static double[] expected(Path folder, String name) throws IOException {
        return Files.readAllLines(folder.resolve(name + ".txt")).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
