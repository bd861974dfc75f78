package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.AnomalyScorer;
import org.psd4j.model.PsdModel;

/** From healthy rows to alarms, on four sensors that follow one load. */
class AlarmJobTest {
    private static final Path FIXTURES = Path.of("src/test/resources/fixtures/v2");

    @TempDir
    static Path folder;

    private static Path healthy;
    private static Path faulty;
    private static Path model;
    private static Path windowed;

    @BeforeAll
    static void train() throws IOException {
        healthy = log("healthy.csv", 4000, 0, row -> false);
        faulty = log("faulty.csv", 300, 0, row -> row >= 200);
        model = folder.resolve("rows.zip");
        windowed = folder.resolve("windows.zip");
        train(healthy, model);
        train(healthy, windowed, "--window", 5, "--hop", 2);
    }

    private static Psd train(Path data, Path out, Object... flags) {
        List<Object> call = new ArrayList<>(
                List.of("train", data, "--arch", "anomaly", "--id-columns", "time", "--ignore-columns", "fault"));
        call.addAll(List.of("--out", out));
        call.addAll(List.of(flags));
        return Psd.succeed(call.toArray());
    }

    /** A fault moves c by less than the load does, so that only its disagreement with the others shows it. */
    private static Path log(String name, int rows, double drift, IntPredicate fault) throws IOException {
        Random random = new Random(name.hashCode());
        List<String> lines = new ArrayList<>(List.of("time,a,b,c,d,fault"));
        for (int row = 0; row < rows; row++) {
            double load = 50 + 8 * Math.sin(0.21 * row);
            lines.add("%d,%s,%s,%s,%s,%d"
                    .formatted(
                            row,
                            (float) (load + 0.3 * random.nextGaussian() + drift),
                            (float) (load + 0.3 * random.nextGaussian()),
                            (float) (load + 0.3 * random.nextGaussian() + (fault.test(row) ? 4 : 0)),
                            (float) (load + 0.3 * random.nextGaussian()),
                            fault.test(row) ? 1 : 0));
        }
        return Files.write(folder.resolve(name), lines);
    }

    private static List<String[]> rows(String csv) {
        return csv.lines().skip(1).map(line -> line.split(",")).toList();
    }

    private static double[] sensors(String[] row) {
        return Arrays.stream(row, 1, 5).mapToDouble(Double::parseDouble).toArray();
    }

    @Test
    void aSensorThatDisagreesRaisesAnAlarmAndIsBlamed() {
        for (Path file : List.of(model, windowed)) {
            String csv = Psd.succeed("score", file, faulty).out();
            assertThat(csv).startsWith("time,error,l1,flag,score,alarm,blame,incident\n");
            assertThat(rows(csv).stream().filter(row -> Integer.parseInt(row[0]) >= 200))
                    .hasSize(100)
                    .allSatisfy(row -> assertThat(row).containsSequence("1", "c"));
        }
    }

    @Test
    void falseAlarmsComeAtTheRateAsked() throws IOException {
        Path later = log("later.csv", 5000, 0, row -> false);
        assertThat(Psd.succeed("score", model, later, "--json").number("alarms"))
                .isBetween(20.0, 100.0);
        assertThat(Psd.succeed("score", model, later, "--json", "--false-alarms", 0.1)
                        .number("alarms"))
                .isBetween(380.0, 620.0);
    }

    @Test
    void aColumnOfFaultsThatWasLeftInIsNamed() {
        Path out = folder.resolve("leaky.zip");
        Psd trained = Psd.succeed(
                "train",
                healthy,
                "--arch=anomaly",
                "--id-columns=time",
                "--window=3",
                "--false-alarms=5%",
                "--out",
                out);
        assertThat(trained.err()).contains("still count in the score: fault. ", "--ignore-columns");
        assertThat(Psd.succeed("inspect", out).out()).contains("falseAlarms: 0.05\n", "hop: 1\n");
        assertThat(Psd.call("predict", out, healthy).err()).contains("Use psd score");
    }

    @Test
    void anArrayOfWindowsIsTakenAsSignals() throws IOException {
        Path windows = folder.resolve("windows.npy");
        Path out = folder.resolve("array.zip");
        Nd4j.writeAsNumpy(Nd4j.randn(40, 2, 5), windows.toFile());
        Psd.succeed("train", windows, "--arch", "anomaly", "--out", out);
        assertThat(PsdModel.load(out).preprocessing().shape()).containsExactly(2, 5);
        assertThat(Psd.succeed("score", out, windows).out().lines()).hasSize(41);
    }

    @Test
    void driftBreaksTheRateAndRecentRowsRestoreIt() throws IOException {
        Path recent = log("recent.csv", 1000, 2, row -> false);
        Path today = log("today.csv", 1000, 2, row -> false);
        assertThat(Psd.succeed("score", model, today, "--json").number("alarms"))
                .isGreaterThan(500);
        assertThat(Psd.succeed("score", model, today, "--json", "--calibrate", recent)
                        .number("alarms"))
                .isLessThan(30);
        Path renewed = folder.resolve("renewed.zip");
        train(healthy, renewed, "--calibrate", recent);
        assertThat(Psd.succeed("score", renewed, today, "--json").number("alarms"))
                .isLessThan(30);
    }

    @Test
    void theThresholdIsTheRankThatHoldsTheRate() throws IOException {
        AnomalyScorer scorer = AnomalyScorer.of(PsdModel.load(model));
        AnomalyScorer enough = scorer.calibratedOn(
                IntStream.rangeClosed(1, 99).asDoubleStream().toArray());
        assertThat(enough.threshold()).isEqualTo(99);
        assertThat(enough.warning()).isEmpty();
        assertThat(enough.withFalseAlarms(0.29).threshold()).isEqualTo(71);
        assertThat(scorer.calibratedOn(new double[98]).warning().orElseThrow()).contains("98 healthy", "takes 99");
    }

    @Test
    void tooFewRowsForTheRateAreReported() throws IOException {
        assertThat(train(log("few.csv", 40, 0, row -> false), folder.resolve("few.zip"))
                        .err())
                .contains("10 healthy samples are too few", "--calibrate");
    }

    @Test
    void heldOutWindowsShareNoRowWithTraining() throws IOException {
        // Of 391 windows the first 99 are held out, and the 9 after them overlap the last of those.
        assertThat(train(log("short.csv", 400, 0, row -> false), folder.resolve("short.zip"), "--window", 10)
                        .err())
                .contains("283 samples of [4, 10]", "99 others");
    }

    @Test
    void aLogFedRowByRowGivesTheCommandsScores() throws IOException {
        List<String[]> expected = rows(Psd.succeed("score", windowed, faulty).out());
        AnomalyScorer.Log log = AnomalyScorer.of(PsdModel.load(windowed)).newLog();
        List<AnomalyScorer.Result> found = new ArrayList<>();
        for (String[] row : rows(Files.readString(faulty))) {
            assertThatThrownBy(() -> log.next(1, Double.NaN, 1, 1)).hasMessageContaining("column b");
            log.next(sensors(row)).ifPresent(found::add);
        }
        assertThat(found).hasSize(296).hasSameSizeAs(expected);
        for (int row = 0; row < found.size(); row++) {
            assertThat(found.get(row).score()).isCloseTo(Double.parseDouble(expected.get(row)[4]), within(1e-4));
        }
    }

    @Test
    void threadsThatShareAScorerGetWhatOneWould() throws IOException {
        AnomalyScorer scorer = AnomalyScorer.of(PsdModel.load(model));
        List<double[]> rows = rows(Files.readString(faulty)).stream()
                .map(AlarmJobTest::sensors)
                .toList();
        assertThat(rows.parallelStream().map(scorer::score).toList())
                .isEqualTo(rows.stream().map(scorer::score).toList());
    }

    @Test
    void evaluateReportsAurocRecallAndFalseAlarms() throws IOException {
        Psd result = Psd.succeed("evaluate", model, faulty, "--label-column", "fault", "--json");
        assertThat(result.number("auroc")).isEqualTo(1);
        assertThat(result.number("recall")).isEqualTo(1);
        assertThat(result.number("falseAlarms")).isLessThan(0.04);
        assertThat(Psd.succeed("evaluate", model, faulty, "--label-column", "fault", "--healthy", 1, "--json")
                        .number("auroc"))
                .isZero();
    }

    @Test
    void thePlotIsAPicture() throws IOException {
        Path plot = folder.resolve("score.png");
        Psd.succeed("score", windowed, faulty, "--plot", plot);
        assertThat(ImageIO.read(plot.toFile()).getWidth()).isEqualTo(960);
    }

    @Test
    void reconstructionsKeepTheColumnsNamesAndUnits() throws IOException {
        Path rebuilt = folder.resolve("rebuilt.csv");
        Psd result = Psd.succeed(
                "encode", model, healthy, "--out", folder.resolve("codes.npz"), "--reconstructions", rebuilt, "--json");
        assertThat(Files.readString(rebuilt)).startsWith("time,a,b,c,d\n");
        assertThat(result.number("explainedVariance")).isGreaterThan(0.9);
        Psd.succeed("encode", windowed, faulty, "--out", folder.resolve("codes.npz"), "--reconstructions", rebuilt);
        assertThat(Files.readString(rebuilt)).startsWith("time,a[-4],a[-3],a[-2],a[-1],a[0],b[-4],");
    }

    @Test
    void flagsThatCannotApplyAreWrongCalls() {
        assertThat(Psd.call("score", model, faulty, "--false-alarms", 1).status())
                .isEqualTo(2);
        assertThat(Psd.call("score", model, faulty, "--calibrate", healthy, "--out", healthy)
                        .status())
                .isEqualTo(2);
        assertThat(Psd.call("train", healthy, "--false-alarms", 0.1, "--out", folder.resolve("no.zip"))
                        .err())
                .contains("--arch anomaly");
    }

    @Test
    void aSavedAnomalyModelGivesTheResultsThatItGave() throws IOException {
        List<String[]> expected = rows(Files.readString(FIXTURES.resolve("anomaly-scores.csv")));
        List<String[]> found =
                rows(Psd.succeed("score", FIXTURES.resolve("anomaly.zip"), FIXTURES.resolve("anomaly-log.csv"))
                        .out());
        assertThat(found).hasSize(10).hasSameSizeAs(expected);
        for (int row = 0; row < found.size(); row++) {
            for (int column : new int[] {1, 2, 4}) {
                assertThat(Double.parseDouble(found.get(row)[column]))
                        .isCloseTo(Double.parseDouble(expected.get(row)[column]), within(1e-4));
            }
            assertThat(found.get(row)).containsSequence(expected.get(row)[5], expected.get(row)[6]);
        }
    }
}
