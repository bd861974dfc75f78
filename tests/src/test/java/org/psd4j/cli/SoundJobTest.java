package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import javax.sound.sampled.AudioFileFormat;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.PsdModel;
import org.psd4j.onnx.Exported;
import org.psd4j.zoo.data.DataReader;

class SoundJobTest {

    static final int RATE = 4000;

    @TempDir
    Path folder;

    /** Both classes have the same mean spectrum, so only the filters can tell them apart. */
    @Test
    void risingAndFallingTonesAreToldApartAlsoThroughOnnx() throws Exception {
        Random random = new Random(1);
        for (int clip = 0; clip < 24; clip++) {
            boolean rising = clip % 2 == 0;
            sweep(
                    folder.resolve(
                            "%s/%s/%d.wav".formatted(clip < 16 ? "train" : "test", rising ? "up" : "down", clip)),
                    rising ? 400 : 1400,
                    rising ? 1400 : 400,
                    random);
        }
        Path model = folder.resolve("model.zip");
        Psd.succeed("train", folder.resolve("train"), "--epochs", 10, "--out", model);
        assertThat(Psd.succeed("evaluate", model, folder.resolve("test"), "--json")
                        .number("accuracy"))
                .isEqualTo(100);
        assertThat(Psd.succeed("inspect", model).out()).contains("SpectrogramLayer", "sampleRate: 4000");
        assertExports(model, folder.resolve("test"));

        Path picks = folder.resolve("picks.csv");
        Psd.succeed("suggest", folder.resolve("train"), "--from", model, "--count", 4, "--out", picks);
        Files.writeString(picks, Files.readString(picks).replaceAll("(?m)^(\\w+)(/.*),$", "$1$2,$1"));
        assertThat(Psd.succeed(
                                "train",
                                folder.resolve("train"),
                                "--labels",
                                picks,
                                "--from",
                                model,
                                "--out",
                                folder.resolve("few.zip"),
                                "--json")
                        .number("classes"))
                .isEqualTo(2);
    }

    @Test
    void aWhistleInAHumRaisesAnAlarmThatBlamesItsBand() throws Exception {
        Random random = new Random(2);
        for (int clip = 0; clip < 120; clip++) {
            sweep(folder.resolve("healthy/" + clip + ".wav"), 300, 300, random);
        }
        write(
                folder.resolve("new/whistle.wav"),
                1500,
                step -> Math.sin(2 * Math.PI * 300 * step / RATE) + 0.3 * Math.sin(2 * Math.PI * 1500 * step / RATE),
                random);
        sweep(folder.resolve("new/hum.wav"), 300, 300, random);
        Path model = folder.resolve("model.zip");
        Psd.succeed("train", folder.resolve("healthy"), "--arch", "anomaly", "--false-alarms", 0.05, "--out", model);
        List<String> lines =
                Psd.succeed("score", model, folder.resolve("new")).out().lines().toList();
        assertThat(lines.get(0)).isEqualTo("path,score,alarm,blame,incident");
        assertThat(lines.get(1)).matches("hum.wav,[^,]*,0,.*");
        String[] band =
                lines.get(2).replaceFirst("whistle.wav,[^,]*,1,(.*) Hz,1", "$1").split("-");
        assertThat(1500).isBetween(Integer.parseInt(band[0]), Integer.parseInt(band[1]));
        assertExports(model, folder.resolve("new"));
        Psd.succeed("train", folder.resolve("healthy"), "--continue", model, "--out", folder.resolve("later.zip"));
        assertThat(PsdModel.load(folder.resolve("later.zip"))
                        .alarmRule()
                        .orElseThrow()
                        .falseAlarms())
                .isEqualTo(0.05);
    }

    @Test
    void otherSignalsGetASpectrogramOnRequestAndTablesRefuseOne() throws IOException {
        Path array = folder.resolve("signals.npy");
        Nd4j.writeAsNumpy(Nd4j.randn(1, new long[] {6, 2, 300}), array.toFile());
        Psd.succeed("train", array, "--spectrogram", "--epochs", 1, "--units", 8, "--out", folder.resolve("model.zip"));
        assertThat(PsdModel.load(folder.resolve("model.zip"))
                        .frontEnd()
                        .orElseThrow()
                        .getFrame())
                .isEqualTo(60);
        Path table = Files.writeString(folder.resolve("table.csv"), "a,b\n" + "1,2\n3,5\n".repeat(30));
        assertThat(Psd.call("train", table, "--spectrogram", "--window", 20, "--out", folder.resolve("m.zip"))
                        .err())
                .contains("at least 80 steps");
    }

    private void assertExports(Path model, Path clips) throws Exception {
        Path file = folder.resolve("model.onnx");
        Psd.succeed("export", model, "--format", "onnx", "--out", file);
        try (Exported exported = Exported.open(file)) {
            exported.assertAgreesWith(
                    PsdModel.load(model), new DataReader().open(clips).readAll());
            assertThat(exported.metadata()).containsEntry("sampleRate", "4000");
        }
    }

    /** Writes a noisy tone of random length that glides between two frequencies. */
    static void sweep(Path file, double from, double to, Random random) throws IOException {
        int steps = 1200 + random.nextInt(600);
        write(
                file,
                steps,
                step -> StrictMath.sin(2 * Math.PI * step * (from + (to - from) * step / steps / 2) / RATE),
                random);
    }

    private static void write(Path file, int steps, IntToDoubleFunction wave, Random random) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(2 * steps);
        IntStream.range(0, steps)
                .forEach(step ->
                        bytes.putShort((short) (8000 * (wave.applyAsDouble(step) + 0.1 * random.nextGaussian()))));
        Files.createDirectories(file.getParent());
        AudioSystem.write(
                new AudioInputStream(
                        new ByteArrayInputStream(bytes.array()), new AudioFormat(RATE, 16, 1, true, true), steps),
                AudioFileFormat.Type.WAVE,
                file.toFile());
    }
}
