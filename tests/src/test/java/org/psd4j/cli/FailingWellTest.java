package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.shade.jackson.databind.ObjectMapper;

class FailingWellTest {
    @TempDir
    Path folder;

    private Path table;

    @BeforeEach
    void writeTable() throws IOException {
        table = Psd.sensorTable(folder.resolve("windows.csv"), 200);
    }

    private String[] train(String... more) {
        Stream<Object> fixed = Stream.of("train", table, "--ignore-columns=1,2,3", "--out", folder.resolve("m.zip"));
        return Stream.concat(fixed, Arrays.stream(more)).map(Object::toString).toArray(String[]::new);
    }

    private Psd call(String... more) {
        return Psd.call((Object[]) train(more));
    }

    @Test
    void eachWarningAppearsOnceInTextAndOnceInJson() throws Exception {
        Psd json = call("--units=8", "--epochs=40", "--lambda=1e6", "--json");
        List<String> warnings = new ObjectMapper()
                .readTree(json.out())
                .get("warnings")
                .asText()
                .lines()
                .toList();
        Path log = folder.resolve("log");
        Process text = Psd.start(List.of(), log, (Object[]) train("--units=8", "--epochs=40", "--lambda=1e6"));
        assertThat(text.waitFor()).isZero();
        assertThat(warnings).isNotEmpty().doesNotHaveDuplicates();
        for (String warning : warnings) {
            assertThat(json.err()).doesNotContain(warning);
            assertThat(Files.readString(log)).containsOnlyOnce(warning).contains("warning: " + warning);
        }
    }

    @Test
    void aGoodRunHasNoWarnings() {
        assertThat(call("--units=16", "--epochs=200", "--lambda=0.5", "--json").out())
                .contains("\"warnings\":\"\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--units=1000000000",
                "--size=10000x10000 --units=10000",
                "--size=9000x9000 --kernel=8000 --units=1000 --arch=one-stage",
                "--units=20000000 --batch-size=100000"
            })
    void whatCannotFitInMemoryIsRefusedWithItsSize(String flags) throws IOException {
        Path images = Files.createDirectory(folder.resolve("images"));
        for (int image = 0; image < 32; image++) {
            ImageIO.write(
                    new BufferedImage(32, 32, BufferedImage.TYPE_BYTE_GRAY),
                    "png",
                    images.resolve(image + ".png").toFile());
        }
        Psd refused = Psd.call(
                Stream.concat(Stream.of("train", images, "--out", folder.resolve("m.zip")), Stream.of(flags.split(" ")))
                        .toArray());
        assertThat(refused.err()).matches("psd: Training needs at least [\\d.]+ GB of .*memory.*\\R");
        assertThat(refused.status()).isEqualTo(1);
    }

    @Test
    void tenMillionUnitsAreRefusedInASmallHeap() throws Exception {
        Path log = folder.resolve("log");
        List<String> java = List.of("-Xmx128m", "--add-modules=jdk.incubator.vector");
        assertThat(Psd.start(java, log, (Object[]) train("--units=10000000")).waitFor())
                .isEqualTo(1);
        assertThat(Files.readString(log)).contains("Training needs at least").doesNotContain("layer 0");
    }

    @Test
    void unitsWhoseOutputsCannotBeCountedAreAWrongCall() {
        Psd refused = call("--units=2000000000");
        assertThat(refused.err()).contains("units must be below 2^30, but got 2000000000");
        assertThat(refused.status()).isEqualTo(2);
    }

    @Test
    void aBatchSizeBeyondTheDataIsOneBatch() {
        assertThat(call("--units=8", "--epochs=2", "--batch-size=2000000000").status())
                .isZero();
    }

    @Test
    void resumingWithoutACheckpointSaysSo() {
        assertThat(call("--units=8", "--epochs=1", "--resume").err())
                .contains("There is no " + folder.resolve("m.zip.checkpoint"), "starts from the beginning");
    }

    @Test
    void aFailedWriteToStandardOutputIsNamed() throws IOException {
        Writer closed = Writer.nullWriter();
        closed.close();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(closed), new PrintWriter(err), "zoo"))
                .isEqualTo(1);
        assertThat(err.toString()).startsWith("psd: Cannot write to standard output");
    }

    @Test
    void aBugDuringTrainingExitsWithOneAndOnlyDebugShowsItsTrace() {
        for (RuntimeException bug : List.of(new IllegalArgumentException("a bug"), new ArithmeticException("a bug"))) {
            assertThat(errorOutputWith(bug).lines())
                    .singleElement()
                    .asString()
                    .startsWith("psd: ")
                    .contains("a bug");
            assertThat(errorOutputWith(bug, "--debug")).contains("a bug", "\tat org.psd4j.");
        }
        assertThat(errorOutputWith(new ArithmeticException())).contains("internal error", "--debug");
    }

    /** Trains with a standard error that throws at the first message of progress. */
    private String errorOutputWith(RuntimeException bug, String... flags) {
        StringWriter text = new StringWriter();
        PrintWriter err = new PrintWriter(text) {
            @Override
            public void println(String line) {
                if (line.contains("samples of")) {
                    throw bug;
                }
                super.println(line);
            }
        };
        assertThat(Main.run(new PrintWriter(Writer.nullWriter()), err, train(flags)))
                .isEqualTo(1);
        return text.toString();
    }
}
