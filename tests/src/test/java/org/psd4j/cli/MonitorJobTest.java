package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;

/** Watching two machines' logs: smoothing, following, incidents, streams and restarts. */
class MonitorJobTest {
    @TempDir
    static Path folder;

    private static Path model;
    private static Path faulty;

    @BeforeAll
    static void train() throws IOException {
        model = folder.resolve("m.zip");
        faulty = log("faulty.csv", 400, row -> row >= 200 && row < 260 ? 4 : 0);
        Psd.succeed(
                "train",
                log("healthy.csv", 2000, row -> 0),
                "--arch",
                "anomaly",
                "--id-columns",
                "time",
                "--group-column",
                "machine",
                "--ignore-columns",
                "fault",
                "--window",
                3,
                "--smooth",
                5,
                "--out",
                model);
    }

    /** The machines' rows are interleaved, and only the first machine's c is ever off. */
    private static Path log(String name, int rows, IntToDoubleFunction offset) throws IOException {
        Random random = new Random(name.hashCode());
        List<String> lines = new ArrayList<>(List.of("time,machine,a,b,c,fault"));
        for (int row = 0; row < rows; row++) {
            for (String machine : List.of("m1", "m2")) {
                double load = 50 + 8 * random.nextGaussian();
                double off = machine.equals("m1") ? offset.applyAsDouble(row) : 0;
                lines.add("%d,%s,%s,%s,%s,%d"
                        .formatted(
                                row,
                                machine,
                                (float) (load + 0.3 * random.nextGaussian()),
                                (float) (load + 0.3 * random.nextGaussian()),
                                (float) (load + 0.3 * random.nextGaussian() + off),
                                off == 0 ? 0 : 1));
            }
        }
        return Files.write(folder.resolve(name), lines);
    }

    private static List<String> column(String csv, String name, String machine) {
        int at = List.of(csv.lines().findFirst().orElseThrow().split(",")).indexOf(name);
        return csv.lines()
                .filter(line -> line.contains(machine))
                .map(line -> line.split(",", -1)[at])
                .toList();
    }

    private static double[] numbers(String csv, String name) {
        return column(csv, name, "m1").stream().mapToDouble(Double::parseDouble).toArray();
    }

    private static Psd piped(String text, Object... call) {
        InputStream before = System.in;
        System.setIn(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
        try {
            return Psd.succeed(call);
        } finally {
            System.setIn(before);
        }
    }

    @Test
    void theRememberedSmoothingAveragesOneMachinesLatestScores() {
        double[] single =
                numbers(Psd.succeed("score", model, faulty, "--smooth", 1).out(), "score");
        double[] smoothed = numbers(Psd.succeed("score", model, faulty).out(), "score");
        assertThat(smoothed).hasSize(398);
        for (int row = 0; row < single.length; row++) {
            assertThat(smoothed[row])
                    .isCloseTo(
                            Arrays.stream(single, Math.max(0, row - 4), row + 1)
                                    .average()
                                    .orElseThrow(),
                            within(1e-5));
        }
    }

    @Test
    void followingMakesALastingFaultNormalAndNeverLowersTheThreshold() throws IOException {
        Path lasting = log("lasting.csv", 1000, row -> row >= 200 ? 4 : 0);
        Psd fixed = Psd.succeed("score", model, lasting);
        assertThat(fixed.err()).contains("--follow");
        assertThat(Arrays.stream(numbers(fixed.out(), "alarm")).skip(500)).containsOnly(1.0);
        String followed = Psd.succeed("score", model, lasting, "--follow", 200).out();
        assertThat(Arrays.stream(numbers(followed, "alarm")).skip(500).average().orElseThrow())
                .isLessThan(0.05);
        assertThat(Arrays.stream(numbers(followed, "threshold")).min().orElseThrow())
                .isEqualTo(
                        Arrays.stream(numbers(fixed.out(), "threshold")).min().orElseThrow());
    }

    @Test
    void aFaultIsOneIncidentThatBlamesItsSensor() throws IOException {
        Path incidents = folder.resolve("incidents.csv");
        Path plot = folder.resolve("plot.png");
        String csv = Psd.succeed("score", model, faulty, "--incidents", incidents, "--plot", plot)
                .out();
        Set<String> numbers = Set.copyOf(column(csv, "incident", "m1").subList(200, 258));
        assertThat(numbers).hasSize(1).doesNotContain("");
        String written = Files.readString(incidents);
        int at = column(written, "incident", "m1").indexOf(numbers.iterator().next());
        assertThat(numbers(written, "start")[at]).isLessThanOrEqualTo(201);
        assertThat(numbers(written, "end")[at]).isGreaterThanOrEqualTo(259);
        assertThat(column(written, "blame", "m1").get(at)).startsWith("c");
        assertThat(plot).isNotEmptyFile();
    }

    @Test
    void evaluateCountsFaultsAndTheirDelay() throws IOException {
        Psd result = Psd.succeed("evaluate", model, faulty, "--label-column", "fault", "--json");
        assertThat(result.number("faults")).isEqualTo(1);
        assertThat(result.number("faultsFound")).isEqualTo(1);
        assertThat(result.number("medianDelay")).isBetween(0.0, 2.0);
        assertThat(result.number("averagePrecision")).isGreaterThan(0.9);
    }

    @Test
    void aStreamIsAnsweredAsItsFileIs() throws IOException {
        String file = Psd.succeed("score", model, faulty, "--follow", 100).out();
        String stream = piped(Files.readString(faulty), "score", model, "-", "--follow", 100)
                .out();
        for (String machine : List.of("m1", "m2")) {
            for (String name : List.of("time", "score", "alarm", "blame", "incident", "threshold")) {
                assertThat(column(stream, name, machine)).as(name).isEqualTo(column(file, name, machine));
            }
        }
    }

    @Test
    void aTimeFormatSettlesAmbiguousDatesAndIsRemembered() throws IOException {
        StringBuilder text = new StringBuilder("time,a\n");
        for (int day : new int[] {1, 2, 3, 4, 9, 10, 11, 12}) {
            for (int hour = 0; hour < 24; hour += 6) {
                text.append("%02d/02/2024 %02d:00,%d\n".formatted(day, hour, day * hour % 7));
            }
        }
        Path log = Files.writeString(folder.resolve("dates.csv"), text);
        Path dated = folder.resolve("dated.zip");
        List<Object> train = new ArrayList<>(
                List.of("train", log, "--arch", "anomaly", "--id-columns", "time", "--window", 2, "--out", dated));
        assertThat(Psd.succeed(train.toArray()).err()).contains("day or the month first");
        train.addAll(List.of("--time-format", "dd/MM/yyyy HH:mm"));
        assertThat(Psd.succeed(train.toArray()).err()).contains("gap at row 17").doesNotContain("month first");
        assertThat(Psd.succeed("score", dated, log).err())
                .contains("gap at row 17")
                .doesNotContain("month first");
    }

    @Test
    void aStreamOutlivesABadRow() throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(faulty));
        lines.add(100, "49,m1,oops,1,1,0");
        Psd result = piped(String.join("\n", lines), "score", model, "-");
        assertThat(result.err()).contains("oops");
        assertThat(column(result.out(), "time", "m1")).endsWith("399");
    }

    @Test
    void aHugeReadingRaisesAnAlarmAndCostsNoOtherScore() throws IOException {
        String csv = Psd.succeed("score", model, log("spike.csv", 100, row -> row == 50 ? 3.4e38 : 0))
                .out();
        assertThat(numbers(csv, "alarm")[48]).isEqualTo(1);
        assertThat(Arrays.stream(numbers(csv, "score")).skip(60).max().orElseThrow())
                .isLessThan(5);
    }

    @Test
    void anIgnoredBlankRaisesNoAlarmWhereAMeanDoes() throws IOException {
        String gap = "time,machine,a,b,c,fault\n0,m1,65,65,65,0\n1,m1,66,66,,0\n2,m1,64,64,64,0\n";
        Path file = Files.writeString(folder.resolve("gap.csv"), gap);
        Psd filled = Psd.succeed("score", model, file, "--missing", "mean");
        assertThat(numbers(filled.out(), "alarm")).containsExactly(1);
        assertThat(filled.err()).contains("--missing ignore");
        assertThat(numbers(
                        Psd.succeed("score", model, file, "--missing", "ignore").out(), "alarm"))
                .containsExactly(0);
    }

    @Test
    void aRestartedLogGoesOnAsAnUnbrokenOneAndARefusedRowLeavesNoTrace() throws IOException {
        AnomalyScorer saved = AnomalyScorer.of(PsdModel.load(model));
        AnomalyScorer scorer = saved.with(saved.rule().follow(50));
        AnomalyScorer.Log unbroken = scorer.newLog();
        AnomalyScorer.Log restarted = scorer.newLog();
        Random random = new Random(1);
        Path state = folder.resolve("state.json");
        for (int row = 0; row < 150; row++) {
            double[] values = {50 + random.nextGaussian(), 50, row / 40 == 2 ? 56 : 50};
            if (row % 30 == 1) {
                AnomalyScorer.Log refusing = restarted;
                assertThatThrownBy(() -> refusing.next(1, Double.POSITIVE_INFINITY, 1))
                        .isInstanceOf(IllegalArgumentException.class);
                restarted.save(state);
                restarted = scorer.loadLog(state);
            }
            assertThat(restarted.next(values)).isEqualTo(unbroken.next(values));
            assertThat(restarted.threshold()).isEqualTo(unbroken.threshold());
            assertThat(restarted.incident()).isEqualTo(unbroken.incident());
        }
    }
}
