package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;

/**
 * The saved files in {@code fixtures/v2-command}: what the command of release 67bd2b9 trained on made-up data, and
 * what it then printed. Running this class against that release wrote them. Never rewrite them, nor change the data.
 */
public final class CommandFixtures {
    private static final String LOG = " --id-columns=time --ignore-columns=note";
    private static final String ANOMALY = " --arch=anomaly --false-alarms=0.05 --units=8" + LOG;

    /**
     * A model, the arguments of {@code train} that made it, and the calls whose results are kept. An {@code @} stands
     * before the name of a file among the made-up data.
     */
    public record Case(String name, String training, String... calls) {
        public Path model(Path folder) {
            return folder.resolve(name + ".zip");
        }

        public Path checkpoint(Path folder) {
            return folder.resolve(name + ".zip.checkpoint");
        }

        public Path result(Path folder, int call) {
            return folder.resolve(name + "-" + call + ".csv");
        }

        /** Goes on from any checkpoint in the folder. The progress bar writes to standard error, which is diverted. */
        public void resume(Path data, Path folder, OutputStream progress) {
            PrintStream standard = System.err;
            System.setErr(new PrintStream(progress, true, StandardCharsets.UTF_8));
            try {
                run("train " + training + " --resume --checkpoint-seconds=0", data, model(folder), model(folder));
            } finally {
                System.setErr(standard);
            }
        }

        /** Makes one of the calls on the model in the folder. */
        public void call(int call, Path data, Path folder, Path result) {
            run(calls[call], data, model(folder), result);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public static final List<Case> MODELS = List.of(
            new Case("anomaly-rows", "@healthy.csv" + ANOMALY, "score MODEL @today.csv", "encode MODEL @today.csv"),
            new Case("anomaly-windows", "@healthy.csv --window=4 --hop=2" + ANOMALY, "score MODEL @today.csv"),
            new Case("filled-rows", "@healthy-gaps.csv --missing=mean" + ANOMALY, "score MODEL @today-gaps.csv"),
            new Case(
                    "filled-windows",
                    "@healthy-gaps.csv --missing=mean --window=3" + ANOMALY,
                    "score MODEL @today-gaps.csv",
                    "score MODEL @today.csv --false-alarms=0.2"),
            new Case(
                    "signal-series",
                    "@train.ts --units=8 --epochs=2",
                    "predict MODEL @test.ts",
                    "encode MODEL @test.ts"),
            new Case(
                    "signal-log",
                    "@states.csv --window=12 --hop=6 --label-column=state --units=8 --epochs=2" + LOG,
                    "predict MODEL @today.csv",
                    "encode MODEL @today.csv"),
            new Case(
                    "whitened",
                    "@images --from=@list.zip",
                    "predict MODEL @new",
                    "encode MODEL @new",
                    "score MODEL @new"),
            new Case(
                    "multi-path",
                    "@images --from=@graph.zip",
                    "predict MODEL @new",
                    "encode MODEL @new",
                    "score MODEL @new"),
            new Case(
                    "defects",
                    "@images/across --arch=one-stage --size=48x48 --grey --units=16 --kernel=5 --epochs=1",
                    "score MODEL @new",
                    "score MODEL @new --calibrate=@images/down --false-alarms=0.2"));

    /** The models of format 3, in {@code fixtures/v3-command}. {@code StructuredFixtures} wrote them. */
    public static final List<Case> THIRD = List.of(
            new Case(
                    "following",
                    "@healthy-gaps.csv --missing=ignore --smooth=3 --follow=100 --missing-values=-9999" + ANOMALY,
                    "score MODEL @today-gaps.csv"),
            new Case("parts", "@images --arch=anomaly --size=32x32 --grey --units=4 --epochs=1", "score MODEL @new"),
            new Case(
                    "sound",
                    "@clips --units=4 --encoder=threshold --kernel=3 --epochs=1",
                    "predict MODEL @clips/up",
                    "encode MODEL @clips/up/0.wav"),
            new Case("hum", "@clips --arch=anomaly --false-alarms=0.3", "score MODEL @clips/up"));

    /** Runs that were stopped as they reported the fourth of six epochs. The results are those of unbroken runs. */
    public static final List<Case> RUNS = List.of(
            new Case(
                    "table-run",
                    "@healthy-gaps.csv --missing=mean --units=8 --epochs=6" + LOG,
                    "encode MODEL @today.csv"),
            new Case("signal-run", "@train.ts --units=8 --epochs=6", "predict MODEL @test.ts"),
            new Case(
                    "log-run",
                    "@states.csv --window=12 --hop=6 --label-column=state --units=8 --epochs=6" + LOG,
                    "predict MODEL @today.csv"));

    private CommandFixtures() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        Path data = writeData(Files.createTempDirectory("psd4j"));
        SmallPaths.save(data);
        writeModels(MODELS, data, folder);
        for (Case run : RUNS) {
            run.resume(data, data, new ByteArrayOutputStream() {
                @Override
                public void flush() {
                    if (toString(StandardCharsets.UTF_8).contains("epoch 4/6")
                            && !Files.exists(run.checkpoint(folder))) {
                        try {
                            Files.copy(run.checkpoint(data), run.checkpoint(folder));
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    }
                }
            });
            writeResults(run, data, data, folder);
        }
    }

    /** Trains each model, and keeps it with its results. */
    public static void writeModels(List<Case> models, Path data, Path folder) {
        for (Case model : models) {
            run("train " + model.training(), data, model.model(folder), model.model(folder));
            writeResults(model, data, folder, folder);
        }
    }

    private static void writeResults(Case fixture, Path data, Path models, Path folder) {
        for (int call = 0; call < fixture.calls().length; call++) {
            fixture.call(call, data, models, fixture.result(folder, call));
        }
    }

    private static void run(String call, Path data, Path model, Path out) {
        StringWriter progress = new StringWriter();
        List<String> words = new ArrayList<>();
        for (String word : call.split(" ")) {
            words.add(word.equals("MODEL") ? model.toString() : word.replace("@", data + "/"));
        }
        words.add("--out=" + out);
        int status = Main.run(
                new PrintWriter(new StringWriter()), new PrintWriter(progress, true), words.toArray(String[]::new));
        assertThat(status).as("%s%n%s", call, progress).isZero();
    }

    /** Writes the made-up data, which is the same on every machine, and returns the folder. */
    public static Path writeData(Path folder) throws IOException {
        Files.write(folder.resolve("healthy.csv"), log(1, 200, false, false));
        Files.write(folder.resolve("healthy-gaps.csv"), log(1, 200, true, false));
        Files.write(folder.resolve("states.csv"), log(2, 300, false, true));
        for (String name : List.of("today.csv", "today-gaps.csv")) {
            List<String> today = log(3, 24, name.contains("gaps"), false);
            today.set(16, "15,ok,58.5,1.2,904");
            Files.write(folder.resolve(name), today);
        }
        Files.write(folder.resolve("train.ts"), series(4, 20));
        Files.write(folder.resolve("test.ts"), series(5, 4));
        Random random = new Random(6);
        for (int i = 0; i < 12; i++) {
            stripes(
                    random,
                    i % 2 == 0,
                    false,
                    folder.resolve("images/%s/%d.png".formatted(i % 2 == 0 ? "across" : "down", i)));
        }
        stripes(random, true, true, folder.resolve("new/stained.png"));
        stripes(random, false, false, folder.resolve("new/whole.png"));
        for (int i = 0; i < 16; i++) {
            SoundJobTest.sweep(
                    folder.resolve("clips/%s/%d.wav".formatted(i % 2 == 0 ? "up" : "down", i)),
                    900,
                    i % 2 == 0 ? 1400 : 400,
                    random);
        }
        return folder;
    }

    /** Three sensors that follow one wave, whose speed tells the state. */
    private static List<String> log(long seed, int rows, boolean gaps, boolean labelled) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>(List.of("time,note,flow,pressure,speed" + (labelled ? ",state" : "")));
        for (int row = 0; row < rows; row++) {
            boolean fast = labelled && row / 30 % 2 == 1;
            double wave = StrictMath.sin(row * (fast ? 1.3 : 0.4));
            lines.add(String.join(
                            ",",
                            Integer.toString(row),
                            "ok",
                            number(50 + 10 * wave + random.nextGaussian()),
                            gaps && row % 7 == 5 ? "" : number(2 + wave + 0.1 * random.nextGaussian()),
                            number(900 - 30 * wave * wave + random.nextGaussian()))
                    + (labelled ? fast ? ",fast" : ",slow" : ""));
        }
        return lines;
    }

    /** Series of two channels and of unequal lengths. */
    private static List<String> series(long seed, int count) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>(List.of(
                "@problemName waves",
                "@univariate false",
                "@equalLength false",
                "@classLabel true slow fast",
                "@data"));
        for (int i = 0; i < count; i++) {
            double speed = i % 2 == 0 ? 0.4 : 0.7;
            int length = 24 + i % 4 * 5;
            List<String> fields = new ArrayList<>();
            for (int channel = 0; channel < 2; channel++) {
                double phase = 6 * random.nextDouble();
                fields.add(IntStream.range(0, length)
                        .mapToObj(t -> number(3 * StrictMath.sin(speed * t + phase) + random.nextGaussian()))
                        .collect(Collectors.joining(",")));
            }
            lines.add(String.join(":", fields) + (i % 2 == 0 ? ":slow" : ":fast"));
        }
        return lines;
    }

    private static void stripes(Random random, boolean across, boolean stained, Path file) throws IOException {
        BufferedImage image = new BufferedImage(96, 96, BufferedImage.TYPE_INT_RGB);
        double phase = 6 * random.nextDouble();
        for (int y = 0; y < 96; y++) {
            for (int x = 0; x < 96; x++) {
                double wave = StrictMath.sin(0.35 * (across ? y + 0.2 * x : x + 0.2 * y) + phase);
                boolean stain = stained && Math.abs(x - 62) < 5 && Math.abs(y - 30) < 4;
                int red = stain ? 255 : (int) (110 + 70 * wave) + random.nextInt(60);
                int green = stain ? 255 : (int) (90 + 50 * wave) + random.nextInt(60);
                image.setRGB(x, y, red << 16 | green << 8 | (x + random.nextInt(60)));
            }
        }
        Files.createDirectories(file.getParent());
        ImageIO.write(image, "png", file.toFile());
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }
}
