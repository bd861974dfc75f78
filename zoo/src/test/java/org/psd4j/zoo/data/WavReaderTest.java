package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files are those that {@code write.py} had scipy and sox write. */
class WavReaderTest {

    private static final Path WRITTEN = Path.of("src/test/resources/org/psd4j/zoo/data/written");
    private static final double[] WAVE = IntStream.range(0, 200)
            .mapToDouble(step -> 0.8 * Math.sin(0.3 * step))
            .toArray();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "scipy-u8, 1e-2",
        "scipy-int16, 1e-4",
        "scipy-int32, 1e-6",
        "scipy-float32, 1e-6",
        "scipy-float64, 1e-6",
        "sox-24, 1e-6",
        "sox-32, 1e-6",
        "sox-float, 1e-6",
        "sox-mulaw, 2e-2"
    })
    void everyTypeGivesTheWave(String name, double tolerance) throws IOException {
        Samples clip = new DataReader().open(WRITTEN.resolve(name + ".wav"));
        assertThat(clip.input().reading().sampleRate()).isEqualTo(1000);
        assertThat(clip.read(0).reshape(-1).toDoubleVector()).containsExactly(WAVE, within(tolerance));
    }

    @Test
    void channelsStayApartUnlessTheClipsDisagree() throws IOException {
        copy("sox-stereo", "a/1.wav");
        assertThat(new DataReader().open(folder).read(0).getDouble(0, 1, 5)).isCloseTo(WAVE[5] / 2, within(1e-6));
        copy("sox-24", "b/2.WAV");
        copy("sox-adpcm", "b/._2.wav");
        Files.writeString(folder.resolve("notes.csv"), "a,b");
        List<String> warnings = new ArrayList<>();
        Samples clips = new DataReader().warnings(warnings::add).open(folder);
        assertThat(clips.classNames()).containsExactly("a", "b");
        assertThat(clips.read(0).getDouble(0, 0, 5)).isCloseTo(0.75 * WAVE[5], within(1e-6));
        assertThat(warnings).singleElement().asString().contains("1 of the 2 clips are averaged");
    }

    @Test
    void anotherRateIsRefusedByName() throws IOException {
        Samples trained = new DataReader().open(copy("scipy-int16", "1.wav"));
        byte[] bytes = Files.readAllBytes(folder.resolve("1.wav"));
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(24, 2000).putInt(28, 4000);
        Path fast = Files.write(folder.resolve("2.wav"), bytes);
        assertThatIOException()
                .isThrownBy(() -> new DataReader().open(folder))
                .withMessageContainingAll("2.wav is sampled at 2000 Hz", "1.wav at 1000");
        assertThatIOException()
                .isThrownBy(() -> new DataReader().like(trained).open(fast))
                .withMessageContaining("the training data at 1000");
        assertThat(new DataReader().open(fast).shape())
                .as("a tenth of a second is lengthened")
                .containsExactly(1, 251);
    }

    @Test
    void filesThatCannotBeDecodedAreNamedOrSkipped() throws IOException {
        byte[] whole = Files.readAllBytes(copy("scipy-int16", "whole.wav"));
        Files.write(folder.resolve("cut.wav"), Arrays.copyOf(whole, whole.length - 10));
        Files.write(folder.resolve("half.wav"), Arrays.copyOf(whole, whole.length / 2));
        Files.write(folder.resolve("empty.wav"), new byte[0]);
        assertThatIOException()
                .isThrownBy(() -> new DataReader().open(copy("sox-adpcm", "adpcm.wav")))
                .withMessageContaining("adpcm.wav");
        List<String> warnings = new ArrayList<>();
        assertThat(new DataReader()
                        .skipUnreadable(true)
                        .warnings(warnings::add)
                        .open(folder)
                        .id(0))
                .containsExactly("whole.wav");
        assertThat(warnings).hasSize(4);
    }

    private Path copy(String name, String place) throws IOException {
        Files.createDirectories(folder.resolve(place).getParent());
        return Files.copy(WRITTEN.resolve(name + ".wav"), folder.resolve(place));
    }
}
