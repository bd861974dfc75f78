package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.psd4j.TrainedFixtures;

/** What {@code train} chooses may improve, but a run that a release left unfinished keeps that release's choices. */
class ReleasedCheckpointTest {
    @ParameterizedTest
    @CsvSource({"command, --seed=1", "command-active, --active=4"})
    void theCommandResumesWhatTheReleaseLeft(String name, String flag, @TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Path model = folder.resolve("model.zip");
        Files.copy(
                Path.of("src/test/resources/fixtures/v1-trained", name + ".checkpoint"),
                folder.resolve("model.zip.checkpoint"));

        Process resumed = Psd.start(
                List.of("--add-modules=jdk.incubator.vector"),
                log,
                "train",
                TrainedFixtures.table(folder.resolve("table.csv")),
                "--label-column=state",
                "--id-columns=id",
                "--ignore-columns=note",
                "--units=24",
                flag,
                "--resume",
                "--out=" + model,
                "--json");

        assertThat(resumed.waitFor()).as(Files.readString(log)).isZero();
        assertThat(Files.readString(log)).doesNotContain("epoch 279/").contains("epoch 300/300", "\"accuracy\":100.0");
    }
}
